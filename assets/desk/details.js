// What the desk says about the concept under the cursor: its places, its scope note and its evidence.

function conceptDetails(concepts, concept, evidence, viewer, taxonomy) {
  const path = (parent) => [...concepts.above(parent), parent, concept].map((each) => element("span", { className: "step" }, each.label));
  const places = concept.parents.map((parent) => element("p", { dir: "auto" }, ...path(parent)));
  const quotation = ({ passage, page }) => {
    const reachable = viewer.canShow(evidence);
    const words = element("q", { dir: "auto" }, passage.trim().replace(/\s+/g, " "));
    const place = reachable ? page && `Page ${page}` : "Beyond the part that is shown";
    const content = [place && element("span", { className: "place" }, place), words];
    const onclick = () => viewer.show(evidence, true);
    return reachable ? element("button", { className: "passage", onclick }, ...content) : element("p", {}, ...content);
  };
  const name = ({ words, count }) =>
    element("span", { className: "match" }, element("bdi", {}, words), ` ×\u00a0${count.toLocaleString("en")}`);
  // In a tab of its own, so that this desk stays as it is.
  const link = ({ id, title, similarity }) => {
    const href = documentAddress(id, taxonomy);
    const hint = `${title}\nOpens in a new tab`;
    return element(
      "div",
      { className: "similar" },
      element("a", { className: "label", href, target: "_blank", rel: "noopener", dir: "auto", title: hint }, title || id),
      element("span", { className: "faint" }, `${percent(similarity)} alike`),
    );
  };
  const part = (heading, items) => (items.length ? [element("dt", {}, heading), element("dd", {}, ...items)] : []);
  return element(
    "dl",
    {},
    ...part("Path", places.length ? places : [element("bdi", { className: "step" }, concept.label)]),
    ...part("Scope", concept.note ? [element("p", { dir: "auto" }, concept.note)] : []),
    ...part("Names", evidence?.names.map(name) ?? []),
    ...part("Passage", evidence?.passage.trim() ? [quotation(evidence)] : []),
    ...part("Similar", evidence?.similar.map(link) ?? []),
  );
}
