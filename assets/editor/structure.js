// The dialogs that move, merge, retire and reinstate a concept. Each says first what it will do.

const quoted = (name) => `“\u2068${name}\u2069”`; // isolated, in case it reads right to left

function choice(label, input, hint = "") {
  const words = element("span", {}, label, hint && element("small", { className: "faint" }, hint));
  return element("label", { className: "choice" }, input, words);
}

const tickBox = (checked = false) => element("input", { type: "checkbox", checked });

function radios(legend, ...options) {
  const inputs = options.map((_, index) => element("input", { type: "radio", name: legend, checked: index === 0 }));
  const choices = options.map(([label, hint], index) => choice(label, inputs[index], hint));
  return { inputs, element: element("fieldset", { className: "choices" }, element("legend", {}, legend), ...choices) };
}

const inWords = (parts) => new Intl.ListFormat("en-GB").format(parts.filter(Boolean));
const documentKinds = ({ reviewed, automatic }) => [reviewed && counted(reviewed, "reviewed document"), automatic && counted(automatic, "automatically tagged document")];
const taggedDocuments = (use) => inWords(documentKinds(use));

// `plan` gives the edit as the controls stand, and `explain` its effect in words.
function previewedDialog(editor, { revision }, title, content, { plan, explain, pickers = [], ...options }) {
  const effect = element("p", { className: "notice", role: "status" });
  const dialog = openDialog(editor.root, title, [...content, effect], { ...options, submit: () => editor.edit(plan(), revision) });
  const problem = dialog.querySelector(".problem");
  let asked = 0;
  const preview = async () => {
    const turn = ++asked;
    const say = (words, trouble = "") => turn === asked && ([effect.textContent, problem.textContent] = [words, trouble]);
    if (pickers.some((picker) => picker.value === undefined)) return;
    await editor.post("concept-edits/preview", plan()).then((reply) => say(explain(reply)), (error) => say("", error.message));
  };
  for (const picker of pickers) picker.onChange = preview;
  dialog.onchange = preview;
  preview();
}

function moveDialog(editor, details, { adding = false } = {}) {
  const { id, label, parents } = details.concept;
  let [left] = parents;
  const picker = new Picker(editor.concepts, adding ? "Also under" : "Move under", { orTop: !adding });
  picker.tree.search.autofocus = true;
  const from = !adding && parents.length > 1 && field("Move it out of", menu("Move it out of", parents.map((each) => [each, editor.concepts.label(each)]), left, (each) => (left = each)));
  const plan = () => {
    const chosen = picker.required();
    const replaced = adding || !left ? [...parents, chosen] : parents.map((each) => (each === left ? chosen : each));
    return { action: "move", id, parents: chosen === null ? [] : replaced };
  };
  const documents = taggedDocuments(details.use_of_branch);
  const explain = () => `Its whole branch goes with it${documents && `, with ${documents}`}. No review changes.`;
  const title = adding ? `Add a broader concept to ${quoted(label)}` : `Move ${quoted(label)}`;
  previewedDialog(editor, details, title, [from, picker.element], { plan, explain, pickers: [picker], action: adding ? "Add" : "Move" });
}

function mergeDialog(editor, details) {
  const { id, label } = details.concept;
  const picker = new Picker(editor.concepts, "Merge into");
  picker.tree.search.autofocus = true;
  const plan = () => ({ action: "merge", id, into: picker.required() });
  const explain = ({ counts, use }) => {
    const taken = [counts.moved && counted(counts.moved, "narrower concept"), ...documentKinds(use), "its names, as synonyms"];
    return `${quoted(editor.concepts.label(picker.value))} takes over ${inWords(taken)}. Reinstating ${quoted(label)} would give its documents back.`;
  };
  previewedDialog(editor, details, `Merge ${quoted(label)}`, [picker.element], { plan, explain, pickers: [picker], action: "Merge" });
}

function retireDialog(editor, details) {
  const { id, label, parents } = details.concept;
  const parent = parents.length > 0 && quoted(editor.concepts.label(parents[0]));
  const below = editor.concepts.byId.get(id).children.length > 0 && radios(
    "Narrower concepts",
    [parent ? `Move them up to ${inWords(parents.map((each) => quoted(editor.concepts.label(each))))}` : "Move them to the top level"],
    ["Retire them too", "One that has another broader concept stays there."],
  );
  const tagged = parent && radios(
    "Documents that have it",
    ["Keep the retired tag", "It stays in their reviews, but no longer teaches the model or shows in the tree."],
    [`Tag them ${parent} instead`],
  );
  const second = (group) => Boolean(group) && group.inputs[1].checked;
  const plan = () => ({ action: "retire", id, branch: second(below), to_parent: second(tagged) });
  const explain = ({ counts, use }) => {
    const documents = taggedDocuments(use);
    const fate = second(tagged) ? `will have ${parent}` : "will keep a retired tag";
    const moved = counts.moved ? ` and moves ${counted(counts.moved, "narrower one")}` : "";
    return `This retires ${counted(counts.retired + counts.merged, "concept")}${moved}. ${documents ? `${documents} ${fate}.` : "No document is affected."} You can reinstate it later.`;
  };
  previewedDialog(editor, details, `Retire ${quoted(label)}`, [below.element, tagged.element], { plan, explain, action: "Retire", danger: true });
}

function reinstateDialog(editor, details) {
  const { id, label, merged_into: target } = details.concept;
  const branch = tickBox();
  const plan = () => ({ action: "reinstate", id, branch: branch.checked });
  const unmerged = target ? ` The documents that were tagged with it leave ${quoted(details.names[target])} and have it again.` : "";
  const explain = ({ counts }) => `This puts ${counted(counts.reinstated, "concept")} back in the tree.${unmerged}`;
  const content = [choice("Also the retired concepts below it", branch)];
  previewedDialog(editor, details, `Reinstate ${quoted(label)}`, content, { plan, explain, action: "Reinstate" });
}
