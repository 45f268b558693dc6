// The desk's dialogs: a document's history, its correction, and a concept that is missing.

const PAGE_MARK = "\n[page break]\n";
const HAPPENINGS = {
  added: "Added by",
  corrected: "Corrected by",
  reviewed: "Reviewed by",
  imported: "Tags imported by",
  automatic: "Accepted unread by",
};
const SOURCES = { accepted: "Accepted", added: "Added", rejected: "Rejected", imported: "Tags", automatic: "Tags" };

async function showHistory(sheet) {
  const { events, retired } = await request("desk/history", { query: sheet.query });
  const line = (heading, ...texts) =>
    element("p", {}, element("span", { className: "faint" }, `${heading}: `), ...texts.flatMap((text, index) => [index > 0 && "; ", element("bdi", {}, text)]));
  const entry = ({ kind, time, author, decisions, note, model_version, earlier_title, earlier_text }) => {
    const named = (source) => decisions.filter((each) => each.source === source).map((each) => sheet.label(each.concept, retired));
    const isReview = !["added", "corrected"].includes(kind);
    const when = [localTime(time), model_version !== null && `model version ${model_version}`].filter(Boolean).join(" · ");
    return element(
      "li",
      {},
      element("p", {}, element("strong", {}, `${HAPPENINGS[kind]} `, element("bdi", {}, author)), " ", element("span", { className: "faint" }, when)),
      isReview && decisions.every((each) => each.source === "rejected") && element("p", {}, "No subject applies."),
      ...Object.entries(SOURCES).map(([source, heading]) => named(source).length > 0 && line(heading, ...named(source))),
      note && line("Note", note),
      earlier_title !== null && line("Earlier title", earlier_title || "none"),
      earlier_text && element("details", {}, element("summary", {}, "Earlier text"), element("div", { className: "text" }, asShown(earlier_text))),
    );
  };
  sheet.dialog("History", [element("ol", { className: "history", tabIndex: 0, ariaLabel: "Events" }, ...events.map(entry))]);
}

// What is typed is kept until it is saved or discarded, also when the dialog is closed.
function correctText(sheet) {
  const { document: { id, title, edition }, text, text_is_cut } = sheet.data;
  const titleBox = element("input", { dir: "auto", value: title });
  const textBox = element("textarea", { value: text.replaceAll("\f", PAGE_MARK), spellcheck: false });
  const [storedTitle, storedText] = [titleBox.value, textBox.value];
  let body = { id, edition, ...sheet.correction.get() };
  titleBox.value = body.title ?? storedTitle;
  textBox.value = body.text?.replaceAll("\f", PAGE_MARK) ?? storedText;
  titleBox.oninput = textBox.oninput = () => {
    const typed = textBox.value === storedText ? null : textBox.value.replaceAll(PAGE_MARK, "\f");
    body = { ...body, title: titleBox.value === storedTitle ? null : titleBox.value, text: typed };
    if (body.title === null && body.text === null) sheet.correction.clear();
    else sheet.correction.set(body);
  };
  const submit = async () => {
    try {
      await request("desk/corrections", { method: "POST", body });
    } catch (error) {
      if (error.status === 409) error.message += " Copy what you need, discard your correction and reload the page.";
      throw error;
    }
    sheet.correction.clear();
    await sheet.reload();
  };
  const remark = `The model reads this text. The file itself stays as it is.${text_is_cut ? " The rest of this long text is kept too." : ""}`;
  const content = [field("Title", titleBox), field("Text", textBox), element("p", { className: "faint" }, remark)];
  sheet.dialog("Correct the title or the text", content, { action: "Save correction", submit }).classList.add("wide");
}

function proposeConcept(sheet) {
  const { tree, concepts, data } = sheet;
  const label = element("input", { dir: "auto", required: true, value: tree.search.value.trim() });
  const note = element("textarea", { dir: "auto", rows: 3 });
  const near = concepts.byId.get(sheet.cursor);
  const places = near ? [near, ...concepts.above(near).reverse()] : [];
  const parent = menu("Broader concept", [["", "Let an admin decide"], ...places.map((each) => [each.id, each.label])], "", () => {});
  const submit = async () => {
    const body = { label: label.value, parent: parent.value || null, note: note.value, document: data.document.id };
    await request("concept-requests", { method: "POST", query: { taxonomy: data.taxonomy.name }, body });
    sheet.say("Your proposal is with the admins. Its outcome will be on the Taxonomy page.");
    tree.reveal(sheet.draft.chosen);
  };
  const content = [field("Name", label), field("Broader concept", parent), field("Why it is needed", note)];
  sheet.dialog("Propose a missing concept", content, { action: "Propose", submit });
}
