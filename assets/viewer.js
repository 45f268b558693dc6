// The document's side of the review desk: its pages, or the text that was read.

function documentViewer({ id, name, title, pages, text, hasFile }) {
  const file = `/api/originals/${encodeURIComponent(id)}`;
  const body = element("div", { className: "paper", tabIndex: 0, role: "document", ariaLabel: "Document" });
  const pageImage = (_, index) =>
    element("img", { loading: "lazy", alt: `Page ${index + 1}`, src: `${file}/pages/${index + 1}` });
  const views = {
    ...(pages ? { Pages: () => Array.from({ length: pages }, pageImage) } : {}),
    ...(text ? { Text: () => [element("div", { className: "text", dir: "auto" }, text)] } : {}),
  };
  const tabs = Object.entries(views).map(([label, content]) => {
    const tab = element("button", { className: "tab" }, label);
    tab.onclick = () => {
      for (const each of tabs) each.ariaPressed = each === tab;
      body.replaceChildren(...content());
      body.scrollTop = 0;
    };
    return tab;
  });
  tabs[0]?.onclick();
  const about = element(
    "div",
    { className: "about" },
    element("span", { className: "name", title: name }, name + (pages > 1 ? ` · ${pages} pages` : "")),
    ...(tabs.length > 1 ? tabs : []),
    hasFile && element("a", { href: file }, "Download"),
  );
  return element("section", {}, element("h2", { dir: "auto", title }, title || name), about, body);
}
