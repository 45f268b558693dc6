// Offers the taxonomy as a file.

const DOWNLOADS = [
  ["skos", "SKOS (Turtle)", "For Annif, Skosmos and other vocabulary tools."],
  ["csv", "CSV", "For a spreadsheet. Open its id, parent and notation columns as text, to keep leading zeros."],
];

function downloadDialog(editor) {
  const offers = DOWNLOADS.map(([format, title, use]) => {
    const href = `/api/taxonomy/export?${new URLSearchParams({ format, taxonomy: editor.taxonomy.name })}`;
    return element("div", {}, element("a", { href, download: "" }, title), element("p", { className: "faint" }, use));
  });
  const scope = element("p", {}, "Both hold the edits made here and the retired concepts, and can be imported again.");
  openDialog(editor.root, "Download the taxonomy", [scope, ...offers]);
}
