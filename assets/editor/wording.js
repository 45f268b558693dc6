// The dialogs in which a concept is added and described.

const OTHER_LANGUAGE = "+";
const textBox = (value = "", properties = {}) => element("input", { value, dir: "auto", ...properties });
const textArea = (rows, value = "") => element("textarea", { rows, value, dir: "auto" });
const sideBySide = (...fields) => element("div", { className: "fields" }, ...fields);

// The fields of a new concept, whose `parent` is as a Picker's value. `values` gives them as the server takes them.
function newConceptForm(concepts, parent, label = "") {
  const name = textBox(label, { required: true, autofocus: true });
  const [notation, id, note] = [textBox(), textBox("", { placeholder: "Automatic" }), textArea(2)];
  const picker = new Picker(concepts, "Under", { value: parent, orTop: true });
  const first = sideBySide(field("Name", name), field("Notation", notation), field("Id", id));
  return {
    element: element("div", { className: "stack" }, first, field("Scope note", note), picker.element),
    values: () => ({ label: name.value, parent: picker.required(), notation: notation.value, note: note.value, id: id.value }),
  };
}

function addDialog(editor, parent) {
  const form = newConceptForm(editor.concepts, parent);
  const submit = () => editor.edit({ action: "add", ...form.values() });
  openDialog(editor.root, "Add a concept", [form.element], { action: "Add", submit });
}

function describeDialog(editor, { concept, revision }) {
  const { labels, synonyms, notes } = structuredClone(concept);
  const name = textBox(concept.label, { required: true, autofocus: true });
  const notation = textBox(concept.notation);
  const [translation, names, note, code] = [textBox(), textArea(4), textArea(4), textBox("", { placeholder: "fr, or pt-BR" })];
  const [translationField, codeField] = [field("Name in this language", translation), field("Language code", code)];
  const hint = element("small", { className: "faint" }, "Choose a language to translate the name.");
  const used = Object.keys({ ...synonyms, ...notes });
  const codes = [...new Set(["", ...editor.concepts.languages, ...Object.keys(labels), ...used])];
  const shown = editor.concepts.language;
  const isTranslated = (labels[shown] ?? concept.label) !== concept.label;
  let language = isTranslated || used.includes(shown) ? shown : used[0] ?? shown;

  const show = (chosen) => {
    language = chosen;
    translation.value = labels[language] ?? "";
    names.value = (synonyms[language] ?? []).join("\n");
    note.value = notes[language] ?? "";
    translationField.hidden = language === "";
    hint.hidden = language !== "";
    codeField.hidden = language !== OTHER_LANGUAGE;
  };
  translation.oninput = () => (labels[language] = translation.value);
  names.oninput = () => (synonyms[language] = names.value.split("\n"));
  note.oninput = () => (notes[language] = note.value);
  show(language);

  const coded = ({ [OTHER_LANGUAGE]: other, ...known }) => {
    if (!String(other ?? "").trim()) return known;
    const given = code.value.trim().toLowerCase();
    if (!given) throw new Error("Give the code of the other language.");
    if (codes.includes(given)) throw new Error(`${languageName(given)} is in the menu. Choose it there.`);
    return { ...known, [given]: other };
  };
  const submit = () => {
    const texts = { labels: coded(labels), synonyms: coded(synonyms), notes: coded(notes) };
    return editor.edit({ action: "describe", id: concept.id, label: name.value, notation: notation.value, ...texts }, revision);
  };
  const options = [...codes.map((each) => [each, each ? languageName(each) : "Any language"]), [OTHER_LANGUAGE, "Another language…"]];
  const byLanguage = element(
    "fieldset",
    { className: "stack" },
    element("legend", {}, menu("Language", options, language, show)),
    hint,
    codeField,
    translationField,
    field("Synonyms, one a line", names),
    field("Scope note", note),
  );
  const content = [sideBySide(field("Name", name), field("Notation", notation)), byLanguage];
  openDialog(editor.root, `Edit ${quoted(concept.label)}`, content, { submit });
}
