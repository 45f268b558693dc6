// A searchable ARIA tree that draws only the rows in view, so its size does not matter.

const ROW_HEIGHT = 28;
const SPARE_ROWS = 6;
const MOST_PLACES_OPENED = 8; // of a concept with several parents

class Tree {
  static made = 0; // a tree in a dialog needs other ids for its rows than the one behind it

  // Each hook is optional, and takes a concept's id.
  //   choose: a click, Enter or Space; without it they open and close the branch.
  //     It is also told whether that was a click beside the tick box.
  //   cancelled: Esc in the search box
  //   found: Enter in the search box; by default, choose
  //   moved: a key moved to the row
  //   checked: gives the rows tick boxes; returns true, false or "implied"
  //   selected: whether the row is the selected one
  //   figure: a text for the end of the row
  //   translated: the language of the labels changed
  constructor(concepts, hooks = {}) {
    Object.assign(this, { concepts, hooks, rowId: `tree-${Tree.made++}-row`, open: new Set(), active: 0, rows: [] });
    this.search = element("input", { type: "search", placeholder: "Search concepts  ( / )", ariaLabel: "Search concepts" });
    this.canvas = element("div", { className: "canvas", role: "none" });
    this.view = element("div", { className: "tree", role: "tree", tabIndex: 0, ariaLabel: "Taxonomy" }, this.canvas);
    if (hooks.checked) this.view.ariaMultiSelectable = true;
    this.note = element("p", { className: "note", dir: "auto", role: "status" });
    const bar = element("div", { className: "bar" }, this.search, concepts.languages.length > 0 && this.languageMenu());
    this.element = element("div", { className: "browser" }, bar, this.view, this.note);
    this.search.oninput = () => this.restart();
    this.search.onkeydown = (event) => this.onSearchKey(event);
    this.view.onkeydown = (event) => this.onKey(event);
    this.view.onclick = (event) => this.onClick(event);
    this.view.onscroll = () => this.draw();
    new ResizeObserver(() => this.draw()).observe(this.view);
    this.restart();
  }

  languageMenu() {
    const options = [["", "Main labels"], ...this.concepts.languages.map((code) => [code, languageName(code)])];
    return menu("Language of the labels", options, this.concepts.language, (code) => {
      localStorage.setItem("language", code);
      this.concepts.translate(code);
      this.draw();
      this.hooks.translated?.();
    });
  }

  get current() {
    return this.rows[this.active]?.concept;
  }

  restart() {
    this.searching = this.search.value.trim() !== "";
    this.top = this.searching ? this.concepts.search(this.search.value) : this.concepts.roots;
    this.layOut();
    this.moveTo(0);
  }

  // Rows are keyed by path, since a concept appears under each of its parents.
  layOut() {
    this.rows = [];
    const add = (siblings, level, parent) =>
      siblings.forEach((concept, position) => {
        const key = concept.children.length ? `${parent?.key ?? (this.searching ? "?" : "")}\n${concept.id}` : "";
        const row = { concept, level, parent, key, position, siblings: siblings.length };
        this.rows.push(row);
        if (key && this.open.has(key)) add(concept.children, level + 1, row);
      });
    add(this.top, 1, null);
    this.canvas.style.height = `${this.rows.length * ROW_HEIGHT}px`;
  }

  // Opens the ways to each concept, and moves to the first.
  reveal(ids) {
    const known = [...ids].map((id) => this.concepts.byId.get(id)).filter(Boolean);
    const keys = new Map();
    const keysOf = (concept) => {
      if (!keys.has(concept)) keys.set(concept, keysAbove(concept).map((key) => `${key}\n${concept.id}`));
      return keys.get(concept);
    };
    const keysAbove = ({ parents }) => (parents.length ? parents.flatMap(keysOf).slice(0, MOST_PLACES_OPENED) : [""]);
    known.forEach(keysAbove);
    for (const key of [...keys.values()].flat()) this.open.add(key);
    this.search.value = "";
    this.searching = false;
    this.top = this.concepts.roots;
    this.layOut();
    this.active = Math.max(0, this.rows.findIndex((row) => row.concept === known[0]));
    this.view.scrollTop = (this.active - Math.floor(this.view.clientHeight / ROW_HEIGHT / 2)) * ROW_HEIGHT;
    this.draw();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.view.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const last = Math.min(this.rows.length, first + Math.ceil(this.view.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
    const shown = new Set(Array.from({ length: Math.max(0, last - first) }, (_, offset) => first + offset));
    // The active row is what a screen reader is on, so it stays when it is scrolled away.
    if (this.current) shown.add(this.active);
    this.canvas.replaceChildren(...[...shown].sort((a, b) => a - b).map((index) => this.drawRow(this.rows[index], index)));
    if (this.current) this.view.setAttribute("aria-activedescendant", `${this.rowId}-${this.active}`);
    else this.view.removeAttribute("aria-activedescendant");
    const note = this.current?.note ?? "No concept matches.";
    if (this.note.textContent !== note) this.note.textContent = this.note.title = note;
  }

  drawRow({ concept, level, key, position, siblings }, index) {
    const { checked, selected, figure } = this.hooks;
    const row = element(
      "div",
      { id: `${this.rowId}-${index}`, role: "treeitem", title: concept.label },
      element("span", { className: "twisty" }),
      checked && element("span", { className: "box" }),
      concept.notation && element("span", { className: "notation" }, concept.notation),
      element("span", { className: "label", dir: "auto" }, concept.label),
      element("span", { className: "trail" }, this.searching && level === 1 && this.concepts.trail(concept)),
      element("span", { className: "figure" }, figure?.(concept.id)),
    );
    Object.assign(row, { ariaLevel: level, ariaPosInSet: position + 1, ariaSetSize: siblings });
    if (key) row.ariaExpanded = this.open.has(key);
    if (selected) row.ariaSelected = selected(concept.id);
    if (checked) {
      const state = checked(concept.id);
      row.ariaChecked = Boolean(state);
      if (state === "implied") Object.assign(row, { className: "implied", ariaDescription: "Implied by a narrower tag" });
    }
    row.classList.toggle("active", index === this.active);
    row.style.cssText = `top: ${index * ROW_HEIGHT}px; height: ${ROW_HEIGHT}px; padding-left: ${(level - 1) * 18}px`;
    row.dataset.index = index;
    return row;
  }

  moveTo(index) {
    this.active = Math.max(0, Math.min(this.rows.length - 1, index));
    const top = this.active * ROW_HEIGHT;
    const lowest = top + ROW_HEIGHT - this.view.clientHeight;
    this.view.scrollTop = Math.min(top, Math.max(this.view.scrollTop, lowest));
    this.draw();
  }

  fold(row) {
    if (row.key && !this.open.delete(row.key)) this.open.add(row.key);
    this.layOut();
    this.draw();
  }

  choose(row, byName = false) {
    if (this.hooks.choose) this.hooks.choose(row.concept.id, byName);
    else this.fold(row);
    this.draw();
  }

  onClick(event) {
    const index = event.target.closest("[role=treeitem]")?.dataset.index;
    if (index === undefined) return;
    this.active = Number(index);
    if (event.target.className === "twisty") this.fold(this.rows[index]);
    else this.choose(this.rows[index], event.target.className !== "box");
  }

  onKey(event) {
    const row = this.rows[this.active];
    if (event.ctrlKey || event.metaKey || event.altKey || (!row && event.key !== "/")) return;
    const isOpen = this.open.has(row?.key);
    const page = Math.floor(this.view.clientHeight / ROW_HEIGHT);
    const action = {
      ArrowDown: () => this.moveTo(this.active + 1),
      ArrowUp: () => this.moveTo(this.active - 1),
      PageDown: () => this.moveTo(this.active + page),
      PageUp: () => this.moveTo(this.active - page),
      Home: () => this.moveTo(0),
      End: () => this.moveTo(Infinity),
      ArrowRight: () => row.key && (isOpen ? this.moveTo(this.active + 1) : this.fold(row)),
      ArrowLeft: () => (isOpen ? this.fold(row) : row.parent && this.moveTo(this.rows.indexOf(row.parent))),
      Enter: () => this.choose(row),
      " ": () => this.choose(row),
      "/": () => this.search.select(),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    const before = this.active;
    action();
    if (this.active !== before && this.current) this.hooks.moved?.(this.current.id);
  }

  onSearchKey(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    if (["ArrowDown", "ArrowUp"].includes(event.key)) this.onKey(event);
    const match = this.searching && this.current;
    if (event.key === "Enter" || (event.key === "Escape" && this.searching)) event.preventDefault();
    if (event.key === "Escape" || (event.key === "Enter" && match)) {
      if (this.searching) this.reveal(match ? [match.id] : []);
      this.view.focus();
    }
    if (event.key === "Enter" && match) (this.hooks.found ?? this.hooks.choose)?.(match.id);
    if (event.key === "Escape") this.hooks.cancelled?.();
  }
}
