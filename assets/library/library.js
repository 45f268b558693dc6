// The Library: a search and filters, the tree, one page of documents, and the selection.

const EMPTY_SHELVES = {
  all: "No documents yet. Add some on the Upload page.",
  "to-review": "Nothing is waiting for review.",
  reviewed: "No document has been reviewed yet.",
  automatic: "No document has automatic tags.",
  failed: "No file has failed.",
  bin: "The bin is empty.",
};
const COUNT_DELAY = 120; // ms without a newer list, so that counting never slows typing

// Runs one call at a time. Of those that are asked for meanwhile, only the last runs.
function oneAtATime(work) {
  let [running, again] = [false, false];
  return async () => {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      await work(() => !again);
    }
    running = false;
  };
}

class Library {
  constructor(root, data) {
    Object.assign(this, { root, taxonomy: data.taxonomy, memory: new Kept("library", data.taxonomy.pk), concepts: null, page: null });
    const saved = this.memory.get() ?? {};
    this.view = { ...UNFILTERED, status: "all", proposed: true, order: "best", page: 1, ...saved.view };
    this.selected = SelectedKeys.fromRuns(saved.selected ?? "");
    this.scrollTo = saved.scrolled ?? 0;
    this.returnTo = saved.opened;
    this.load = oneAtATime((isLatest) => this.loadPage(isLatest));
    this.count = oneAtATime(() => this.loadCounts());
    this.actions = new BulkActions(root, data, (outcome) => this.afterAction(outcome), (report) => showExport(report, this.message, this.problem));
    this.rows = new Rows(this.taxonomy, {
      open: (id) => {
        this.opened = id;
        this.remember();
        visit("document", { id, taxonomy: this.taxonomy.name });
      },
      browse: (id) => (this.change({ branch: id }), this.branches.tree?.reveal([id])),
      select: (keys, on) => this.select(keys, on),
    });
    this.branches = new Branches(this.taxonomy, this.view, {
      change: (filters) => this.change(filters),
      loaded: (concepts) => ((this.concepts = concepts), this.draw()),
    });
    this.filters = new Filters(this.view, data.longestSearch, {
      change: (filters) => this.change(filters),
      sort: (order) => this.turnTo(1, { order }),
      toRows: () => this.rows.element.querySelector("a")?.focus(),
    });
    this.build();
    this.draw();
    this.load();
    this.filters.loadFacets();
  }

  build() {
    this.head = new ListHead(this);
    this.message = element("p", { className: "notice", role: "status" });
    this.problem = element("p", { className: "problem", role: "alert" });
    this.empty = element("div", { className: "empty" });
    this.scroller = element("div", { className: "scroller", onscrollend: () => this.remember() }, this.rows.element, this.empty);
    this.list = element("div", { className: "list" }, this.head.element, this.scroller);
    const documents = element("section", { className: "documents", ariaLabel: "Documents" }, ...this.filters.elements, this.list, this.problem, this.message);
    this.root.replaceChildren(element("div", { className: "library" }, this.branches.element, documents));
  }

  get query() {
    return { ...this.view, taxonomy: this.taxonomy.name };
  }

  remember() {
    const scrolled = this.scrollTo ?? this.scroller.scrollTop;
    this.memory.set({ view: this.view, selected: keysAsRuns(this.selected), scrolled, opened: this.opened });
  }

  // Other filters end the selection, so that no action reaches a document that they hide.
  change(filters) {
    this.selected.clear();
    this.rows.tick(this.selected);
    Object.assign(this, { counted: null, outdated: true });
    this.message.replaceChildren();
    this.turnTo(1, filters);
  }

  turnTo(page, changes = {}) {
    Object.assign(this.view, changes, { page });
    this.scrollTo = 0;
    this.problem.textContent = "";
    this.remember();
    this.drawFilters();
    this.head.draw();
    this.load();
  }

  select(keys, on) {
    // While other filters load, the rows on screen may not match them.
    if (on && this.outdated) keys = [];
    this.selected.mark(keys, on);
    this.rows.tick(this.selected);
    this.head.draw();
    this.remember();
  }

  async selectAll() {
    const [asked, query] = [this.page, this.query];
    const keys = await request("library/keys", { query }).catch((error) => void (this.problem.textContent = error.message));
    if (keys && this.page === asked) this.select(keys, true);
  }

  afterAction({ message, failure, undo, handled }) {
    this.select(handled, false);
    this.message.replaceChildren(...(message ? [message, " ", undo && button("Undo", undo, { className: "quiet" })].filter(Boolean) : []));
    this.problem.textContent = failure;
    this.counted = null;
    this.load();
    this.filters.loadFacets();
    this.head.box.focus();
  }

  async loadPage(isLatest) {
    clearTimeout(this.countTimer);
    this.list.ariaBusy = true;
    try {
      const page = await request("library", { query: this.query });
      if (!isLatest()) return;
      Object.assign(this, { page, outdated: false });
      this.view.page = page.number;
      this.list.ariaBusy = null;
      this.draw();
      this.scroller.scrollTop = this.scrollTo ?? this.scroller.scrollTop;
      this.rows.element.querySelectorAll("a")[page.rows.findIndex((row) => row.id === this.returnTo)]?.focus({ preventScroll: true });
      this.scrollTo = this.returnTo = null;
      this.countTimer = setTimeout(this.count, COUNT_DELAY);
    } catch (error) {
      Object.assign(this, { page: null, unlisted: `The documents could not be listed. ${error.message}` });
      this.list.ariaBusy = null;
      this.draw();
    }
  }

  // What would hold up the list: the counts, and snippets from deep inside long texts.
  async loadCounts() {
    const [page, query] = [this.page, this.query];
    const isCurrent = () => page && this.page === page && !this.list.ariaBusy;
    try {
      if (isCurrent() && !this.counted) {
        const counts = await request("library/counts", { query });
        if (isCurrent()) this.counted = counts;
        this.drawFilters();
      }
      if (isCurrent() && page.rows.some((row) => row.match_is_deeper)) {
        const { rows } = await request("library", { query: { ...query, thorough: true } });
        for (const row of page.rows) row.snippet = rows.find(({ key }) => key === row.key)?.snippet ?? row.snippet;
        if (isCurrent()) this.draw();
      }
    } catch (error) {
      if (isCurrent()) this.problem.textContent = `The documents could not be counted. ${error.message}`;
    }
  }

  drawFilters() {
    this.filters.draw(this.counted?.statuses, this.concepts);
    this.branches.draw(this.counted?.concepts);
  }

  draw() {
    this.drawFilters();
    this.rows.draw(this.page?.rows ?? [], this.concepts);
    this.rows.tick(this.selected);
    this.head.draw();
    this.empty.hidden = this.page ? this.page.total > 0 : !this.unlisted;
    this.empty.replaceChildren(...this.whyEmpty());
  }

  whyEmpty() {
    if (!this.page) return [element("p", { className: "problem", role: "alert" }, this.unlisted), button("Try again", () => (this.load(), this.filters.loadFacets()))];
    if (this.filters.anySet) return ["No document matches.", button("Clear the search and filters", () => this.filters.clear())];
    return [EMPTY_SHELVES[this.view.status]];
  }
}

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".root");
  const key = JSON.stringify(data);
  if (root.dataset.key === key) return;
  root.dataset.key = key;
  new Library(root, data);
}
