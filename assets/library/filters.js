// The controls above the list: the search, the batch, the language, the order and the status.

const SHELVES = { all: "All", "to-review": "To review", reviewed: "Reviewed", automatic: "Automatic", failed: "Failed", bin: "Bin" };
const ORDERS = [["best", "Best match"], ["newest", "Newest first"], ["oldest", "Oldest first"], ["title", "By title"]];
const UNFILTERED = { search: "", branch: null, batch: null, language: null };
// One letter is searched as a whole word, and so mostly finds nothing. It waits for the next.
const LONE_LETTER = /(^|[\s\p{P}])[\p{Script=Latin}\p{Script=Greek}\p{Script=Cyrillic}\p{Script=Arabic}\p{Script=Hebrew}\d]$/u;
const LETTER_DELAY = 400;

class Filters {
  // The hooks are `change(filters)`, `sort(order)` and `toRows()`.
  constructor(view, longestSearch, hooks) {
    Object.assign(this, { view, hooks });
    const words = "Search titles, file names and text";
    this.search = element("input", { type: "search", dir: "auto", value: view.search, maxLength: longestSearch, ariaLabel: words, placeholder: words });
    this.search.oninput = () => this.onInput();
    this.search.onkeydown = (event) => this.onKey(event);
    this.facets = element("div", { className: "bar" });
    this.order = menu("Order", ORDERS, view.order, hooks.sort);
    this.shelves = Object.entries(SHELVES).map(([status, name]) => {
      const figure = element("span", { className: "count" });
      const tab = element("button", { type: "button", onclick: () => hooks.change({ status }) }, name, " ", figure);
      return { status, tab, figure };
    });
    const tabs = element("div", { className: "shelves", role: "group", ariaLabel: "Status" }, ...this.shelves.map(({ tab }) => tab));
    this.chip = element("button", { type: "button", className: "chip", onclick: () => (hooks.change({ branch: null }), this.search.focus()) });
    this.elements = [element("div", { className: "bar filters" }, this.search, this.facets, this.order), element("div", { className: "bar" }, tabs, this.chip)];
  }

  get anySet() {
    return Object.entries(UNFILTERED).some(([name, value]) => this.view[name] !== value);
  }

  clear() {
    this.search.value = "";
    this.search.focus();
    this.hooks.change(UNFILTERED);
  }

  onInput() {
    const search = () => this.hooks.change({ search: this.search.value });
    clearTimeout(this.letterTimer);
    if (LONE_LETTER.test(this.search.value)) this.letterTimer = setTimeout(search, LETTER_DELAY);
    else search();
  }

  onKey(event) {
    if (event.key !== "ArrowDown" || event.isComposing) return;
    event.preventDefault();
    this.hooks.toRows();
  }

  // If they cannot be loaded, neither can the list, which says why.
  async loadFacets() {
    const { batches, languages } = await request("facets").catch(() => ({ batches: [], languages: [] }));
    const filter = (name, label, every, options) => {
      const value = this.view[name] ?? "";
      // Its last document may have been erased.
      if (value && !options.some(([each]) => each === value)) options.push([value, `${label} ${value}`]);
      const made = menu(label, [["", every], ...options], value, (chosen) => this.hooks.change({ [name]: chosen || null }));
      return options.length ? [Object.assign(made, { name })] : [];
    };
    this.facets.replaceChildren(
      ...filter("batch", "Batch", "All batches", batches.map(({ pk, name, created }) => [String(pk), `${name} (${localTime(created)})`])),
      ...filter("language", "Language", "All languages", languages.map((code) => [code, languageName(code)])),
    );
  }

  // Without counts, the old ones are dimmed until the new ones come.
  draw(counts, concepts) {
    const { view } = this;
    for (const choice of this.facets.children) choice.value = view[choice.name] ?? "";
    // Without a search, the best match is the newest.
    this.order.options[0].hidden = !view.search.trim();
    this.order.value = view.order === "best" && !view.search.trim() ? "newest" : view.order;
    for (const { status, tab, figure } of this.shelves) {
      tab.ariaPressed = status === view.status;
      figure.classList.toggle("counting", !counts);
      if (counts) figure.textContent = counts[status].toLocaleString("en");
    }
    const label = concepts?.label(view.branch) ?? view.branch;
    Object.assign(this.chip, { hidden: view.branch === null, title: label, ariaLabel: `Leave the branch ${label}` });
    this.chip.replaceChildren(element("span", { className: "label", dir: "auto" }, label), "×");
  }
}
