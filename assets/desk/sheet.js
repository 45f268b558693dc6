// One document on the desk: its parts, its proposal and its cursor.

const RESCORING_MS = 2000;
const [QUICK_POLL_MS, SLOW_POLL_MS] = [150, 500];

class Sheet {
  constructor(desk, concepts, data) {
    Object.assign(this, { desk, concepts, data, taxonomy: data.taxonomy, cursor: null, cameFrom: new Map(), touched: false });
    this.query = { id: data.document.id, taxonomy: data.taxonomy.name };
    this.draft = new Draft(concepts, Draft.kept(desk.user, data.taxonomy, data.document.id), data);
    this.correction = new Kept("correction", desk.user, data.document.id);
    this.message = desk.queue?.takeWarning();
    this.restored = this.draft.edited;
    this.notices = element("div", { className: "notices", role: "status" });
    this.problem = element("div", { className: "problem", role: "alert" });
    this.caption = element("p", { className: "caption faint" });
    this.details = element("div", { className: "details", role: "region", ariaLabel: "About the concept", tabIndex: 0 });
    this.sentences = element("div", { className: "evidence", role: "region", ariaLabel: "Weighted sentences", tabIndex: 0 });
    this.list = new TagList(this);
    this.tree = this.makeTree();
    this.viewer = this.makeViewer();
    const side = element("section", { className: "side", ariaLabel: "The review" },
      element("div", { className: "proposals" }, this.notices, this.caption, this.list.element, this.details),
      this.tree.element,
      element("div", { className: "finish" }, this.problem, this.makeFooter()));
    this.element = element("div", { className: "sheet" }, this.viewer.element, side);
    // A press counts before it ticks anything.
    for (const part of [this.list.element, this.tree.view]) part.addEventListener("pointerdown", () => (this.touched = true));
  }

  makeTree() {
    const confidence = (id) => this.suggestions?.get(id)?.confidence;
    const tree = new Tree(this.concepts, {
      checked: (id) => (this.draft.implied.has(id) ? "implied" : this.draft.has(id)),
      figure: (id) => confidence(id) >= WORTH_SHOWING && percent(confidence(id)),
      moved: (id) => {
        this.browsing = true;
        this.point(id);
      },
      // Unticking an ancestor clears all below it, which a click on its name should not do.
      choose: (id, byName) => {
        if (!(byName && this.draft.implied.has(id))) this.toggle(id);
        this.point(id);
      },
      found: (id) => this.add(id),
      cancelled: () => this.goTo(this.draft.listed.includes(this.cursor) ? this.cursor : this.draft.listed[0] ?? null),
      translated: () => {
        this.redraw();
        this.list.focus(this.cursor);
      },
    });
    tree.search.addEventListener("input", () => this.drawDetails(tree.searching ? tree.current?.id : this.cursor));
    tree.view.addEventListener("focus", (event) => event.relatedTarget !== tree.search && tree.current && this.point(tree.current.id, false));
    return tree;
  }

  makeViewer() {
    const quiet = (label, key, action) => button(label, action, { className: "quiet", title: `Key: ${key}` });
    const viewer = new Viewer(this.data, [quiet("Correct", "e", () => correctText(this)), quiet("History", "h", () => this.history())]);
    viewer.element.append(this.sentences);
    return viewer;
  }

  makeFooter() {
    const { draft, desk } = this;
    this.note = element("input", { dir: "auto", ariaLabel: "Note", placeholder: "Note  ( c )", value: draft.note, maxLength: 5000 });
    this.note.oninput = () => {
      draft.note = this.note.value;
      draft.keep();
    };
    this.note.onkeydown = (event) => {
      if (["Enter", "Escape"].includes(event.key) && !event.isComposing) this.list.focus(this.cursor);
    };
    this.saveButton = button("", (event) => event.detail < 2 && desk.save(), { className: "primary", title: "Key: Enter" });
    const leave = button(desk.queue ? "Skip" : "Cancel", (event) => event.detail < 2 && desk.skip(), { title: desk.queue ? "Key: s" : "" });
    return element("div", { className: "bar" }, this.saveButton, leave, this.note, button("Missing concept", () => proposeConcept(this), { className: "quiet", title: "Key: m" }));
  }

  // Once it is in the page.
  start() {
    this.take(this.data, true);
    this.list.focus(this.cursor);
    this.followProposals();
  }

  // Shows a proposal. Unless it starts `afresh`, the rows, the search and the cursor stay.
  take(data, afresh) {
    this.data = { ...data, text: this.data.text, text_is_cut: this.data.text_is_cut };
    this.suggestions = new Map(data.suggestions.map((each) => [each.id, each]));
    const inList = this.list.element.matches(":focus-within");
    if (afresh && !this.draft.edited) this.draft.listed = [];
    this.draft.follow(data);
    if (afresh || !this.cursor) this.cursor = this.draft.listed[0] ?? null;
    this.sentences.replaceChildren(...weightedSentences(data.sentences));
    this.redraw();
    if (afresh && !this.tree.searching) this.tree.reveal(this.draft.chosen);
    if (inList) this.list.focus(this.cursor);
    this.viewer.show(this.suggestions.get(this.cursor)?.evidence, false);
  }

  // A first proposal, and the one for a corrected text, are taken at any time. One that follows
  // from the last save is taken only at once, and only while the reviewer has not begun.
  async followProposals(awaited = !this.data.proposal) {
    const deadline = Date.now() + RESCORING_MS;
    const turn = (this.following = Symbol());
    const wanted = () =>
      this.element.isConnected && this.following === turn && this.data.stale && this.data.document.state !== "failed" &&
      (awaited || (!this.touched && !this.draft.edited && Date.now() <= deadline));
    while (wanted()) {
      await new Promise((resolve) => setTimeout(resolve, Date.now() <= deadline ? QUICK_POLL_MS : SLOW_POLL_MS));
      const newest = await request("desk/sheet", { query: { ...this.query, text: false } }).catch(() => null);
      if (!newest || !wanted() || this.desk.busy) continue;
      if (newest.document.state !== this.data.document.state) return this.reload().catch(() => this.followProposals(awaited));
      if (newest.proposal === this.data.proposal) continue;
      // A click may be on its way to a row under the pointer.
      const pointedAt = this.data.proposal && [this.list.element, this.tree.view].some((part) => part.matches(":hover"));
      this.take(newest, !pointedAt && !this.draft.edited);
      awaited = false;
    }
  }

  // After its text has changed.
  async reload() {
    this.data = await request("desk/sheet", { query: this.query });
    const old = this.viewer.element;
    this.viewer = this.makeViewer();
    old.replaceWith(this.viewer.element);
    this.take(this.data, !this.draft.edited);
    this.followProposals(true);
  }

  redraw() {
    this.list.restart();
    this.drawNotices();
    this.drawDetails(this.cursor);
    this.drawTicks();
  }

  drawTicks() {
    this.list.draw();
    this.tree.draw();
    const { proposal, review, calibrated_at } = this.data;
    const estimates = proposal && calibrated_at && `Confidences are estimates until a model has ${calibrated_at} reviews`;
    const heading = `${counted(this.concepts.mostSpecific(this.draft.chosen).length, "tag")}${proposal && !review && !this.draft.edited ? " proposed" : ""}`;
    this.caption.replaceChildren(element("strong", {}, heading), element("span", { className: "label" }, estimates));
    if (!this.problem.querySelector("button")) this.problem.replaceChildren();
    this.saveButton.textContent = this.draft.chosen.length ? `Save${this.desk.queue ? " and next" : ""}` : "Save: no subject applies";
  }

  drawDetails(id) {
    const concept = this.concepts.byId.get(id);
    const evidence = this.suggestions.get(id)?.evidence;
    const unmatched = this.tree.searching && !this.tree.current;
    const nothing = unmatched
      ? element("p", {}, "No concept matches. ", button("Propose it", () => proposeConcept(this), { className: "quiet" }))
      : element("p", { className: "faint" }, "Search with / or pick from the tree.");
    this.details.replaceChildren(concept ? conceptDetails(this.concepts, concept, evidence, this.viewer, this.data.taxonomy) : nothing);
    this.details.scrollTop = 0;
  }

  drawNotices() {
    const shown = noticesOf(this);
    // A screen reader would read the same notices out again.
    if (shown.map((each) => each.textContent).join("") !== this.notices.textContent) this.notices.replaceChildren(...shown);
  }

  say(message) {
    this.message = message;
    this.drawNotices();
  }

  label(id, retired = this.data.retired) {
    return Object.hasOwn(retired, id) ? `${retired[id]} (retired)` : this.concepts.label(id);
  }

  named(ids) {
    return ids.map((id) => this.label(id)).join("; ") || "no subject";
  }

  // While it submits the desk is busy, so that the next keys wait for it.
  dialog(title, content, options = {}) {
    const submitAndClose = async () => {
      await options.submit();
      opened.close();
      this.list.focus(this.cursor);
    };
    const submit = () => {
      const done = submitAndClose();
      this.desk.run(() => done.then(() => true, () => false));
      return done;
    };
    this.element.querySelector("dialog")?.close();
    const opened = openDialog(this.element, title, content, { ...options, submit: options.submit && submit });
    opened.addEventListener("close", () => {
      this.drawNotices();
      // This event comes late, when the next keys may have moved the focus already.
      if (this.element.isConnected && !this.element.matches(":focus-within")) this.list.focus(this.cursor);
    });
    return opened;
  }

  history() {
    showHistory(this).catch((error) => this.problem.replaceChildren(error.message));
  }

  // Puts the cursor on a concept, and shows its evidence.
  point(id, jump = true) {
    Object.assign(this, { cursor: id, touched: true });
    this.list.draw();
    this.list.scrollTo(id);
    this.drawDetails(id);
    this.viewer.show(this.suggestions.get(id)?.evidence, jump);
  }

  goTo(id) {
    this.tree.reveal([id]);
    this.point(id);
    this.list.focus(id);
  }

  get inTree() {
    return this.tree.view.matches(":focus");
  }

  change(ids) {
    this.draft.change(ids);
    Object.assign(this, { touched: true, browsing: false });
    this.drawTicks();
  }

  toggle(id) {
    this.change(this.draft.has(id) ? this.draft.without(id) : [...this.draft.chosen, id]);
  }

  add(id) {
    if (!this.draft.has(id)) this.toggle(id);
    this.goTo(id);
  }
}
