// The Library: a search and filters, the tree, one page of documents, and the selection.

const SHELVES = { all: "All", "to-review": "To review", reviewed: "Reviewed", automatic: "Automatic", failed: "Failed", bin: "Bin" };
const ORDERS = [["best", "Best match"], ["newest", "Newest first"], ["oldest", "Oldest first"], ["title", "By title"]];
const UNFILTERED = { search: "", branch: null, batch: null, language: null };
const EMPTY_SHELVES = {
  all: "No documents yet. Add some on the Upload page.",
  "to-review": "Nothing is waiting for review.",
  reviewed: "No document has been reviewed yet.",
  automatic: "No document has automatic tags.",
  failed: "No file has failed.",
  bin: "The bin is empty.",
};
// One letter is searched as a whole word, and so mostly finds nothing. It waits for the next.
const LONE_LETTER = /(^|[\s\p{P}])[\p{Script=Latin}\p{Script=Greek}\p{Script=Cyrillic}\p{Script=Arabic}\p{Script=Hebrew}\d]$/u;
const LETTER_DELAY = 400;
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
  constructor(root, data, open) {
    Object.assign(this, { root, taxonomy: data.taxonomy, memory: `library-${data.taxonomy.pk}`, concepts: null, page: null });
    const saved = JSON.parse(sessionStorage.getItem(this.memory)) ?? {};
    this.view = { ...UNFILTERED, status: "all", proposed: true, order: "best", page: 1, ...saved.view };
    this.selected = SelectedKeys.fromRuns(saved.selected ?? "");
    this.scrollTo = saved.scrolled ?? 0;
    this.load = oneAtATime((isLatest) => this.loadPage(isLatest));
    this.count = oneAtATime((isLatest) => this.loadCounts(isLatest));
    this.actions = new BulkActions(root, data, (outcome) => this.afterAction(outcome));
    this.rows = new Rows(this.taxonomy, {
      open: (id) => (this.remember(), open(id)),
      browse: (id) => (this.change({ branch: id }), this.branches.tree?.reveal([id])),
      select: (keys, on) => this.select(keys, on),
    });
    this.branches = new Branches(this.taxonomy, this.view, {
      change: (filters) => this.change(filters),
      loaded: (concepts) => ((this.concepts = concepts), this.draw()),
    });
    this.build(data);
    this.draw();
    this.load();
    this.loadFacets();
  }

  build({ longestSearch }) {
    const oninput = () => {
      const search = () => this.change({ search: this.search.value });
      clearTimeout(this.letterTimer);
      if (LONE_LETTER.test(this.search.value)) this.letterTimer = setTimeout(search, LETTER_DELAY);
      else search();
    };
    const onkeydown = (event) => {
      if (event.key !== "ArrowDown" || event.isComposing) return;
      event.preventDefault();
      this.rows.element.querySelector("a")?.focus();
    };
    const words = "Search titles, file names and text";
    this.search = element("input", { type: "search", dir: "auto", value: this.view.search, maxLength: longestSearch, ariaLabel: words, placeholder: words, oninput, onkeydown });
    this.facets = element("div", { className: "bar" });
    this.order = menu("Order", ORDERS, this.view.order, (order) => this.turnTo(1, { order }));
    this.shelves = Object.entries(SHELVES).map(([status, name]) => {
      const figure = element("span", { className: "count" });
      const tab = element("button", { type: "button", onclick: () => this.change({ status }) }, name, " ", figure);
      return { status, tab, figure };
    });
    this.chip = element("button", { type: "button", className: "chip", onclick: () => this.change({ branch: null }) });
    this.head = new ListHead(this);
    this.message = element("p", { className: "notice bar", role: "status" });
    this.problem = element("p", { className: "problem bar", role: "alert" });
    this.empty = element("div", { className: "empty" });
    this.scroller = element("div", { className: "scroller", onscrollend: () => this.remember() }, this.rows.element, this.empty);
    const tabs = element("div", { className: "shelves", role: "group", ariaLabel: "Status" }, ...this.shelves.map(({ tab }) => tab));
    this.list = element("div", { className: "list" }, this.head.element, this.scroller);
    const documents = element(
      "section",
      { className: "documents", ariaLabel: "Documents" },
      element("div", { className: "bar filters" }, this.search, this.facets, this.order),
      element("div", { className: "bar" }, tabs, this.chip),
      this.list,
      this.problem,
      this.message,
    );
    this.root.replaceChildren(element("div", { className: "library" }, this.branches.element, documents));
  }

  get query() {
    return { ...this.view, taxonomy: this.taxonomy.name };
  }

  remember() {
    const scrolled = this.scrollTo ?? this.scroller.scrollTop;
    sessionStorage.setItem(this.memory, JSON.stringify({ view: this.view, selected: keysAsRuns(this.selected), scrolled }));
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
    const keys = await request("library/keys", { query }).catch((error) => this.fail(error.message));
    if (keys && this.page === asked) this.select(keys, true);
  }

  afterAction({ message, failure, undo, handled }) {
    this.select(handled, false);
    this.message.replaceChildren(...[message && element("span", {}, message), undo && button("Undo", undo, { className: "quiet" })].filter(Boolean));
    Object.assign(this, { counted: null, failure });
    this.load();
    this.loadFacets();
    (this.message.querySelector("button") ?? this.head.box).focus();
  }

  fail(message, retry) {
    this.problem.replaceChildren(...[message && element("span", {}, message), retry && button("Try again", retry, { className: "quiet" })].filter(Boolean));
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
      this.fail(this.failure);
      this.failure = "";
      this.draw();
      this.scroller.scrollTop = this.scrollTo ?? this.scroller.scrollTop;
      this.scrollTo = null;
      this.countTimer = setTimeout(this.count, COUNT_DELAY);
    } catch (error) {
      Object.assign(this, { page: null, failure: "" });
      this.list.ariaBusy = null;
      this.draw();
      this.fail(`The documents could not be listed. ${error.message}`, this.load);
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
      if (isCurrent()) this.fail(`The documents could not be counted. ${error.message}`, this.load);
    }
  }

  async loadFacets() {
    const { batches, languages } = await request("facets").catch(() => ({ batches: [], languages: [] }));
    const filter = (name, label, every, options) => {
      const value = this.view[name] ?? "";
      if (value && !options.some(([each]) => each === value)) options.push([value, `${label} ${value}`]);
      const made = menu(label, [["", every], ...options], value, (chosen) => this.change({ [name]: chosen || null }));
      return options.length ? [Object.assign(made, { name })] : [];
    };
    this.facets.replaceChildren(
      ...filter("batch", "Batch", "All batches", batches.map(({ pk, name, created }) => [String(pk), `${name} (${localTime(created)})`])),
      ...filter("language", "Language", "All languages", languages.map((code) => [code, languageName(code)])),
    );
  }

  drawFilters() {
    const { view, counted: counts } = this;
    for (const choice of this.facets.children) choice.value = view[choice.name] ?? "";
    // Without a search, the best match is the newest.
    this.order.options[0].hidden = !view.search.trim();
    this.order.value = view.order === "best" && !view.search.trim() ? "newest" : view.order;
    for (const { status, tab, figure } of this.shelves) {
      tab.ariaPressed = status === view.status;
      figure.classList.toggle("counting", !counts);
      if (counts) figure.textContent = counts.statuses[status].toLocaleString("en");
    }
    const label = this.concepts?.label(view.branch) ?? view.branch;
    Object.assign(this.chip, { hidden: view.branch === null, title: label, ariaLabel: `Leave the branch ${label}` });
    this.chip.replaceChildren(element("span", { className: "label", dir: "auto" }, label), "×");
    this.branches.draw(counts?.concepts);
  }

  draw() {
    this.drawFilters();
    this.rows.draw(this.page?.rows ?? [], this.concepts);
    this.rows.tick(this.selected);
    this.head.draw();
    this.empty.hidden = this.page?.total !== 0;
    const filtered = Object.entries(UNFILTERED).some(([name, value]) => this.view[name] !== value);
    const clear = button("Clear the search and filters", () => ((this.search.value = ""), this.change(UNFILTERED), this.search.focus()));
    this.empty.replaceChildren(...(filtered ? ["No document matches.", clear] : [EMPTY_SHELVES[this.view.status]]));
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  const key = JSON.stringify(data);
  root.open = (id) => setTriggerValue("open", id);
  if (root.dataset.key === key) return;
  root.dataset.key = key;
  new Library(root, data, (id) => root.open(id));
}
