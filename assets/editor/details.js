// The pane that shows one concept.

const MOST_NARROWER_SHOWN = 24;
const SUGGESTING = [
  ["", "Suggest it"],
  ["concept", "Never suggest it"],
  ["branch", "Never suggest it or anything below it"],
];

const usersText = (text, className = "") => element("bdi", { className }, text);
const byline = (author, time) => element("small", { className: "faint" }, usersText(author), ` · ${localTime(time)}`);
const chips = (items) => items.length > 0 && element("div", { className: "chips" }, ...items);
const nothingHere = (...lines) => element("div", { className: "empty faint" }, ...lines.map((line) => element("p", {}, line)));

// A line for each language, which is named unless the source names none.
function inLanguages(texts, draw) {
  const line = ([code, value]) => element("div", { className: "language" }, code && element("span", { className: "faint" }, languageName(code)), draw(value));
  const lines = Object.entries(texts).map(line);
  return lines.length > 0 && element("div", { className: "lines" }, ...lines);
}

function broaderConcepts(editor, details) {
  const { id, parents, retired } = details.concept;
  const editable = editor.isAdmin && !retired;
  const line = (parent) => {
    const without = { action: "move", id, parents: parents.filter((each) => each !== parent) };
    const properties = { className: "quiet", ariaLabel: `Remove ${details.names[parent]}` };
    const remove = editable && parents.length > 1 && button("Remove", () => editor.editAtOnce(without, details.revision), properties);
    return element("div", { className: "bar" }, editor.link(parent, details.names[parent], "chip"), remove);
  };
  const another = editable && parents.length > 0 && button("Add another", () => moveDialog(editor, details, { adding: true }), { className: "quiet" });
  const lines = parents.filter((each) => each in details.names).map(line);
  return lines.length ? chips([...lines, another]) : "None: it is at the top level";
}

function narrowerConcepts(editor, id) {
  const children = editor.concepts.byId.get(id)?.children ?? [];
  const links = children.slice(0, MOST_NARROWER_SHOWN).map((child) => editor.link(child.id, child.label, "chip"));
  const more = children.length - links.length;
  return chips(more ? [...links, element("span", { className: "faint" }, `and ${more.toLocaleString("en")} more`)] : links);
}

function suggesting(editor, { concept, revision, names, muted_above: above }) {
  const change = async (muted) => {
    await editor.editAtOnce({ action: "describe", id: concept.id, muted }, revision);
    editor.pane.querySelector("select")?.focus();
  };
  const own = editor.isAdmin ? menu("Suggestions", SUGGESTING, concept.muted, change) : !above.length && Object.fromEntries(SUGGESTING)[concept.muted];
  const inherited = above.length > 0 && element("p", {}, "Never suggested, as it lies below ", editor.link(above[0], names[above[0]]));
  const stillUsable = (concept.muted || inherited) && element("small", { className: "faint" }, "Reviewers can still choose it.");
  return element("div", { className: "lines" }, inherited, own, stillUsable);
}

function documentCounts({ use, use_of_branch: branch }) {
  const [own, all] = [use, branch].map(taggedDocuments);
  const below = all && all !== own && element("span", { className: "faint" }, `With narrower concepts: ${all}`);
  return element("div", { className: "lines" }, own || "None", below);
}

function conceptActions(editor, details) {
  const action = (label, dialog) => button(label, () => dialog(editor, details));
  const { retired, merged_into: merged } = details.concept;
  if (retired) return [action("Reinstate", reinstateDialog), !merged && action("Merge", mergeDialog)];
  const add = button("Add narrower", () => addDialog(editor, details.concept.id));
  return [action("Edit", describeDialog), add, action("Move", moveDialog), action("Merge", mergeDialog), action("Retire", retireDialog)];
}

function drawDetails(editor, details) {
  const { concept, names, history } = details;
  const inTree = editor.concepts.byId.get(concept.id);
  const label = inTree?.label ?? concept.label;
  const translations = Object.entries({ "": concept.label, ...concept.labels }).filter(([code, name]) => name !== label && (code || !Object.values(concept.labels).includes(name)));
  const facts = [
    ["Merged into", concept.merged_into && chips([editor.link(concept.merged_into, names[concept.merged_into], "chip")])],
    ["Scope note", inLanguages(concept.notes, (note) => element("p", { dir: "auto" }, note))],
    ["Other names", inLanguages(Object.fromEntries(translations), usersText)],
    ["Synonyms", inLanguages(concept.synonyms, (synonyms) => chips(synonyms.map((name) => usersText(name, "synonym"))))],
    ["Broader", broaderConcepts(editor, details)],
    ["Narrower", narrowerConcepts(editor, concept.id)],
    ["Merged into it", chips(details.merged_here.map((id) => editor.link(id, names[id], "chip")))],
    ["Documents", !concept.merged_into && documentCounts(details)],
    ["Suggestions", !concept.retired && suggesting(editor, details)],
    ["Notation", concept.notation && usersText(concept.notation)],
    ["Id", usersText(concept.id)],
  ];
  const rows = facts.filter(([, value]) => value).flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]);
  const changes = history.map((edit) => element("li", {}, element("p", {}, edit.summary), byline(edit.author, edit.created)));
  const trail = inTree?.parents.length > 0 && element("p", { className: "trail", title: editor.concepts.trail(inTree) }, editor.concepts.trail(inTree));
  return element(
    "div",
    { className: "details" },
    element("div", {}, trail, element("h2", {}, usersText(label), concept.retired && element("span", { className: "badge" }, "Retired"))),
    editor.isAdmin && element("div", { className: "buttons" }, ...conceptActions(editor, details)),
    element("dl", {}, ...rows),
    changes.length > 0 && element("section", {}, element("h3", {}, "Changes"), element("ul", { className: "entries" }, ...changes)),
  );
}
