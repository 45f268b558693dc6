// The review desk: takes documents from the queue, or opens one, and saves their reviews.
// It uses the server's routes alone, so no Streamlit rerun can delay it or lose an edit.

const TICK_MS = 1000;
const RENEW_MS = 20_000;
const SLOW_MS = 1000; // keys typed during a longer wait may have been meant for the old document
const SAVE_PATIENCE_MS = 30_000;
const DOCUMENTS_BACK = 20;

// Names this tab to the queue. It is stored only during a reload, so a duplicated tab gets its own.
const deskToken = (window.taggerDesk ??= (() => {
  const kept = new Kept("desk");
  const token = kept.get() ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  kept.clear();
  addEventListener("pagehide", () => kept.set(token));
  return token;
})());

class Desk {
  constructor({ taxonomy, id, user }) {
    Object.assign(this, { taxonomy, id, user, closed: new AbortController(), renewed: Date.now(), workerNews: "" });
    this.queue = id === null ? new Queue(this) : null;
    this.counts = element("span", { className: "counts faint" });
    this.lastSaved = element("span", { className: "saved label faint", role: "status" });
    const keys = button("Keys  ( ? )", () => showKeys(this), { className: "quiet" });
    const back = button("← Library", () => this.leave("library"), { className: "quiet" });
    this.stage = element("div", { className: "stage" }, element("p", { className: "empty faint", role: "status" }, "Loading…"));
    this.element = element("div", { className: "desk" }, element("div", { className: "bar top" }, this.queue?.element ?? back, this.lastSaved, this.counts, keys), this.stage);
    this.keyboard = new Keyboard(this);
    this.timer = setInterval(() => this.tick(), TICK_MS);
    addEventListener("pagehide", () => this.release(), { signal: this.closed.signal });
    Concepts.load(taxonomy).catch(() => {}); // an early start; `open` reports a failure
    // Unsaved work comes first, even if someone else has reviewed the document meanwhile.
    const held = this.queue?.state.held;
    this.advance(id ?? (held && Draft.kept(user, taxonomy, held).get() ? held : null));
  }

  close() {
    if (this.closed.signal.aborted) return;
    clearInterval(this.timer);
    this.closed.abort();
    if (window.taggerOpenDesk === this) this.release();
  }

  leave(page) {
    visit(page, { taxonomy: this.taxonomy.name });
  }

  call(path, body, options) {
    return request(path, { method: "POST", query: { taxonomy: this.taxonomy.name }, body: { desk: deskToken, ...body }, ...options });
  }

  release() {
    this.call("queue/release", {}, { keepalive: true }).catch(() => {});
  }

  async hold() {
    const { sheet } = this;
    this.renewed = Date.now();
    const reply = await this.call("queue/hold", { id: sheet.query.id }).catch(() => null);
    sheet.holder = reply?.holder;
    sheet.drawNotices();
  }

  tick() {
    if (!this.element.isConnected) return this.close();
    if (this.busy || this.polling) return;
    if (this.sheet && Date.now() - this.renewed >= RENEW_MS) this.hold();
    if (this.sheet?.data.stale && !this.sheet.data.proposal) this.showActivity();
    if (!this.sheet && this.queue && !document.hidden && !this.element.querySelector("dialog")) {
      this.advance();
      this.looking = this.busy;
    }
  }

  // One step at a time, in order. Keys that are typed meanwhile wait, and count if it succeeds.
  run(step) {
    const started = Date.now();
    this.stage.ariaBusy = true;
    const done = (this.busy = Promise.resolve(this.busy).then(step).then((succeeded) => {
      if (this.busy !== done) return;
      this.busy = this.stage.ariaBusy = null;
      const typed = this.keyboard.waiting.splice(0);
      if (succeeded && Date.now() - started <= SLOW_MS) this.keyboard.replay(typed);
      else if (succeeded && typed.length) this.sheet?.say("The server was slow, so the keys that you typed meanwhile were not used.");
    }));
  }

  advance(id = null) {
    this.run(() => this.open(id));
  }

  // Shows a document, by default the queue's next, and says whether there was one.
  async open(chosen) {
    try {
      const id = chosen ?? (await this.queue.next());
      const data = id !== null && (await request("desk/sheet", { query: { id, taxonomy: this.taxonomy.name } }));
      const concepts = await Concepts.load(data?.taxonomy ?? this.taxonomy);
      if (concepts !== this.concepts) {
        this.concepts = concepts;
        this.queue?.draw();
      }
      this.queue?.set({ held: id });
      if (!data) return await this.showEmpty();
      if (!this.sheet && this.shown) this.queue?.loadFacets();
      this.sheet = new Sheet(this, concepts, data);
      this.show(null, this.sheet.element);
      this.sheet.start();
      if (chosen !== null) this.hold();
      this.showActivity();
      return true;
    } catch (error) {
      this.sheet = null;
      const again = this.queue?.isFiltered && error.status >= 404
        ? button("Clear the filters", () => this.queue.choose(UNFILTERED))
        : button("Try again", () => this.advance(this.id));
      this.show(error.message, element("div", { className: "empty" }, element("p", { className: "problem", role: "alert" }, error.message), again));
      return false;
    }
  }

  // A message that is already there is left alone, so that its button keeps the focus.
  show(text, content) {
    if (text === null || text !== this.shown) this.stage.replaceChildren(content);
    this.shown = text;
  }

  async showEmpty() {
    const counts = await this.showActivity(true);
    this.sheet = null;
    const back = this.queue.state.left.length > 0 && button("Back to the last document", () => this.back(), { className: "quiet" });
    const content = element("div", { className: "empty", role: "status" }, ...this.queue.emptyState(counts, this.workerNews), back);
    this.show(content.textContent, content);
    return false;
  }

  async showActivity(needed = false) {
    if (this.polling && !needed) return;
    this.polling = true;
    try {
      const { counts, worker } = await request("desk/activity", { query: { taxonomy: this.taxonomy.name } });
      this.counts.textContent = `${counts.to_review.toLocaleString("en")} to review, ${counts.reviewed.toLocaleString("en")} reviewed`;
      this.workerNews = worker.error || (worker.stage && `${worker.stage}${worker.fraction ? `: ${percent(worker.fraction)}` : ""}.`);
      this.sheet?.drawNotices();
      return counts;
    } catch (error) {
      if (needed) throw error;
    } finally {
      this.polling = false;
    }
  }

  // Leaves the document on the desk.
  async moveOn() {
    if (!this.queue) return this.leave("library");
    const left = [...this.queue.state.left, this.sheet.query.id].slice(-DOCUMENTS_BACK);
    this.queue.set({ left, held: this.resumed ?? null });
    this.resumed = null;
    return this.open(null);
  }

  back() {
    const left = this.queue?.state.left ?? [];
    // An empty desk looks for a document every second, and that must not swallow a key.
    if ((this.busy && this.busy !== this.looking) || !left.length) return;
    this.queue.set({ left: left.slice(0, -1) });
    this.resumed ??= this.sheet?.query.id;
    this.advance(left.at(-1));
  }

  skip() {
    if (this.busy) return;
    const { query, draft, data } = this.sheet;
    this.lastSaved.replaceChildren();
    if (!this.queue) draft.kept.clear();
    else if (!data.review || data.disputes.length) this.queue.set({ skipped: [...new Set([...this.queue.state.skipped, query.id])] });
    this.run(() => this.moveOn());
  }

  save() {
    if (this.busy) return;
    const { sheet } = this;
    const { draft, data, query } = sheet;
    sheet.touched = true;
    if (sheet.correction.get()) return sheet.problem.replaceChildren("First save or discard your correction of the text.");
    this.run(async () => {
      const body = { tags: draft.chosen, note: draft.note, proposal: data.proposal, replaces: draft.replaces, revision: sheet.taxonomy.revision };
      try {
        await request(`documents/${encodeURIComponent(query.id)}/tags`, { method: "PUT", query: { taxonomy: query.taxonomy }, body, signal: AbortSignal.timeout(SAVE_PATIENCE_MS) });
      } catch (error) {
        draft.keep();
        sheet.problem.replaceChildren(`Not saved. ${error.message} Your ticks are kept.`);
        if (!(error.status === 409 && (await this.compare().catch(() => false)))) return false;
      }
      this.lastSaved.replaceChildren(`Saved: ${sheet.named(sheet.concepts.mostSpecific(draft.chosen))}`);
      draft.kept.clear();
      this.queue?.set({ skipped: this.queue.state.skipped.filter((id) => id !== query.id) });
      return this.moveOn();
    });
  }

  // Says whether the newer review is this one, whose reply was lost. If not, replacing it takes a
  // button of its own, so that no habit of saving overwrites a colleague.
  async compare() {
    const { sheet } = this;
    const { review } = await request("desk/sheet", { query: { ...sheet.query, text: false } });
    const same = (ids) => JSON.stringify(sheet.concepts.mostSpecific(ids).sort());
    if (review.author === this.user && review.note === sheet.draft.note.trim() && same(review.labels) === same(sheet.draft.chosen)) return true;
    const keep = () => {
      sheet.draft.kept.clear();
      this.run(() => this.moveOn());
    };
    const replace = () => {
      sheet.draft.replaces = review.pk;
      this.save();
    };
    sheet.problem.replaceChildren(
      element("p", {}, `Not saved: ${review.author} reviewed this document first. It has: ${sheet.named(review.labels)}.`, review.note && ` Note: ${review.note}`),
      element("div", { className: "buttons" }, button("Keep theirs", keep), button("Replace with mine", replace)),
    );
    return false;
  }
}

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".root");
  const key = JSON.stringify([data.taxonomy.pk, data.id]);
  if (root.dataset.key === key) return;
  root.dataset.key = key;
  // The tab's claim passes to the new desk, so the old one must not release it.
  const old = window.taggerOpenDesk;
  window.taggerOpenDesk = new Desk(data);
  old?.close();
  root.replaceChildren(window.taggerOpenDesk.element);
}
