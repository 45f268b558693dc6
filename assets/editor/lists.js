// The panes that list retired concepts and the taxonomy's history.

// Resolves once the first entries are there. The others come on request.
async function pagedList(editor, path, query, drawEntry, ...whenEmpty) {
  const list = element("ul", { className: "entries" });
  const extend = async () => {
    const entries = await editor.get(path, { ...query, offset: list.children.length });
    list.append(...entries.map(drawEntry));
    more.hidden = entries.length < editor.listedAtOnce;
  };
  const more = button("Show more", async () => {
    more.disabled = true;
    await extend().catch((error) => editor.complain(error));
    more.disabled = false;
  });
  await extend();
  return list.children.length ? element("div", { className: "paged" }, list, more) : nothingHere(...whenEmpty);
}

async function retiredPane(editor) {
  if (!editor.overview.retired) return nothingHere("No concept is retired.", "Retired and merged concepts are kept here, and can be reinstated.");
  const entry = ({ id, label, successor, reviews }) => {
    const fate = successor ? `Merged into ${quoted(successor)}` : `In ${counted(reviews, "review")}`;
    return element("li", {}, element("p", {}, editor.link(id, label)), element("small", { className: "faint" }, fate));
  };
  const search = element("input", { type: "search", placeholder: "Search retired concepts", ariaLabel: "Search retired concepts" });
  const matches = () => pagedList(editor, "retired-concepts", { search: search.value }, entry, "No retired concept matches.");
  const pane = element("div", { className: "stack" }, search, await matches());
  search.oninput = () => {
    const typed = search.value;
    matches().then((list) => typed === search.value && pane.lastChild.replaceWith(list), (error) => editor.complain(error));
  };
  return pane;
}

function historyPane(editor) {
  const entry = ({ concept, label, summary, author, created }) =>
    element("li", {}, concept && element("p", {}, editor.link(concept, label)), element("p", {}, summary), byline(author, created));
  return pagedList(editor, "concept-edits", {}, entry, "Nothing has been changed yet.");
}
