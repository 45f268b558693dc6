// The evidence for one suggestion: its passage, its name matches and similar reviewed documents.

function whyPanel(evidence, viewer, taxonomy) {
  const { passage, page, names, similar } = evidence;
  const quotation = () => {
    const reachable = viewer.canShow(evidence);
    const place = page ? `Page ${page}` : "Show in the text";
    return element(
      reachable ? "button" : "p",
      { className: "passage", onclick: reachable ? () => viewer.show(evidence) : null },
      element("q", { dir: "auto" }, passage.trim().replace(/\s+/g, " ")),
      " ",
      element("span", { className: "place" }, reachable ? place : "Beyond the part that is shown"),
    );
  };
  const name = ({ words, count }) =>
    element("span", { className: "match" }, element("bdi", {}, words), ` ×\u00a0${count.toLocaleString("en")}`);
  // In a tab of its own, so that this desk stays as it is.
  const link = ({ id, title, similarity }) => {
    const href = `/document?${new URLSearchParams({ id, taxonomy: taxonomy.name })}`;
    const hint = `${title}\nOpens in a new tab`;
    return element(
      "div",
      { className: "similar" },
      element("a", { className: "label", href, target: "_blank", rel: "noopener", dir: "auto", title: hint }, title || id),
      element("span", { className: "likeness" }, `${percent(similarity)} alike`),
    );
  };
  const part = (heading, items) => (items.length ? [element("dt", {}, heading), element("dd", {}, ...items)] : []);
  const parts = [
    ...part("Passage", passage.trim() ? [quotation()] : []),
    ...part("Names", names.map(name)),
    ...part("Similar", similar.map(link)),
  ];
  if (!parts.length) return element("p", { className: "reasons" }, "No passage, name or reviewed document stands out.");
  return element("dl", { className: "reasons" }, ...parts);
}
