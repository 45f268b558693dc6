// Reviewers' requests for missing concepts, and the answers to them.

function acceptDialog(editor, wish) {
  const { concepts } = editor;
  const form = newConceptForm(concepts, concepts.byId.get(wish.parent)?.id, wish.label);
  const existing = new Picker(concepts, "Synonym of");
  const way = radios("Accept it as", ["A new concept"], ["A synonym of an existing concept"]);
  const isNew = () => way.inputs[0].checked;
  const shown = element("div", {}, form.element);
  way.element.onchange = () => shown.replaceChildren(isNew() ? form.element : existing.element);
  way.element.classList.add("in-a-row");
  const twin = concepts.search(wish.label).find((each) => concepts.isNamed(each, wish.label));
  if (twin) existing.pick(twin.id);
  const notes = [twin && `${quoted(twin.label)} already has this name.`, wish.document && "The document gets the concept, now or with its first review."];
  const notice = element("p", { className: "notice" }, notes.filter(Boolean).join(" "));
  const submit = async () => {
    const answer = isNew() ? form.values() : { concept: existing.required() };
    editor.edited(await editor.post(`concept-requests/${wish.pk}/accept`, answer), { stay: true });
  };
  openDialog(editor.root, `Accept ${quoted(wish.label)}`, [way.element, shown, notice], { action: "Accept", submit });
}

function declineDialog(editor, wish) {
  const reason = Object.assign(textArea(3), { required: true });
  const submit = async () => {
    await editor.post(`concept-requests/${wish.pk}/decline`, { reason: reason.value });
    editor.refresh();
  };
  openDialog(editor.root, `Decline ${quoted(wish.label)}`, [field("Reason, which the reviewer will see", reason)], { action: "Decline", submit });
}

function outcomeOf(editor, wish) {
  if (wish.state === "open") {
    const answers = [button("Accept", () => acceptDialog(editor, wish)), button("Decline", () => declineDialog(editor, wish))];
    return editor.isAdmin && element("div", { className: "buttons" }, ...answers);
  }
  const accepted = ["Accepted as ", editor.link(wish.concept, wish.label), wish.owed && wish.document && ". It will be ticked when the document is reviewed."];
  const words = wish.state === "accepted" ? accepted : ["Declined: ", usersText(wish.reason)];
  return element("div", { className: "notice" }, element("p", {}, ...words), byline(wish.decided_by, wish.decided));
}

function requestsPane(editor) {
  const entry = (wish) => {
    const href = documentAddress(wish.document, editor.taxonomy);
    const state = element("span", { className: `badge ${wish.state}` }, { open: "Open", accepted: "Accepted", declined: "Declined" }[wish.state]);
    return element(
      "li",
      { className: "request" },
      element("h3", {}, usersText(wish.label), state),
      editor.concepts.byId.has(wish.parent) && element("p", {}, "Under ", editor.link(wish.parent)),
      wish.note && element("p", { dir: "auto" }, wish.note),
      wish.document && element("p", { className: "name" }, "For ", element("a", { href, target: "_blank" }, usersText(wish.document_title))),
      byline(wish.author, wish.created),
      outcomeOf(editor, wish),
    );
  };
  return pagedList(editor, "concept-requests", {}, entry, "No concept has been requested.", "Reviewers can propose a missing concept on the Review page.");
}
