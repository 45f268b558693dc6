// A searchable ARIA tree that draws only the rows in view, so its size does not matter.

const ROW_HEIGHT = 28;
const WORTH_SHOWING = 0.05;

class Tree {
  // With a selection ({has, toggle, confidence, explain}), rows have tick boxes.
  constructor(concepts, selection = null) {
    Object.assign(this, { concepts, selection, open: new Set(), active: 0, rows: [] });
    this.search = element("input", { type: "search", placeholder: "Search concepts  ( / )", ariaLabel: "Search concepts" });
    this.canvas = element("div", { className: "canvas", role: "none" });
    this.view = element("div", { className: "tree", role: "tree", tabIndex: 0, ariaLabel: "Taxonomy" }, this.canvas);
    this.note = element("p", { className: "note", dir: "auto" });
    this.element = element("div", { className: "browser" }, this.search, this.view, this.note);
    this.search.oninput = () => this.restart();
    this.search.onkeydown = (event) => this.onSearchKey(event);
    this.view.onkeydown = (event) => this.onKey(event);
    this.view.onclick = (event) => this.onClick(event);
    this.view.onscroll = () => this.draw();
    new ResizeObserver(() => this.draw()).observe(this.view);
    this.restart();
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
        const key = `${parent?.key ?? (this.searching ? "?" : "")}\n${concept.id}`;
        const row = { concept, level, parent, key, position, siblings: siblings.length };
        this.rows.push(row);
        if (this.open.has(key)) add(concept.children, level + 1, row);
      });
    add(this.top, 1, null);
    this.canvas.style.height = `${this.rows.length * ROW_HEIGHT}px`;
  }

  // Opens the way to each concept, and scrolls to the first.
  reveal(ids) {
    const known = [...ids].map((id) => this.concepts.byId.get(id)).filter(Boolean);
    for (const concept of known) {
      let key = "";
      for (const above of this.concepts.above(concept)) this.open.add((key += `\n${above.id}`));
    }
    this.search.value = "";
    this.restart();
    this.active = Math.max(0, this.rows.findIndex((row) => row.concept === known[0]));
    this.view.scrollTop = this.active * ROW_HEIGHT - this.view.clientHeight / 2;
    this.draw();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.view.scrollTop / ROW_HEIGHT) - 10);
    const shown = this.rows.slice(first, first + Math.ceil(this.view.clientHeight / ROW_HEIGHT) + 20);
    this.canvas.replaceChildren(...shown.map((row, offset) => this.drawRow(row, first + offset)));
    this.view.setAttribute("aria-activedescendant", `row-${this.active}`);
    this.note.textContent = this.rows.length ? this.rows[this.active].concept.note : "No concept matches.";
  }

  drawRow({ concept, level, key, position, siblings }, index) {
    const confidence = this.selection?.confidence(concept.id);
    const row = element(
      "div",
      { id: `row-${index}`, role: "treeitem", ariaLabel: concept.label, title: concept.label },
      element("span", { className: "twisty" }),
      this.selection && element("span", { className: "box" }),
      element("span", { className: "label", dir: "auto" }, concept.label),
      element("span", { className: "trail" }, this.searching && level === 1 && this.concepts.trail(concept)),
      confidence >= WORTH_SHOWING && element("span", { className: "figure" }, percent(confidence)),
    );
    Object.assign(row, { ariaLevel: level, ariaPosInSet: position + 1, ariaSetSize: siblings });
    if (concept.children.length) row.ariaExpanded = this.open.has(key);
    if (this.selection) row.ariaChecked = this.selection.has(concept.id);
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
    if (!this.open.delete(row.key)) this.open.add(row.key);
    this.layOut();
    this.draw();
  }

  choose(row) {
    if (this.selection) this.selection.toggle(row.concept.id);
    else this.fold(row);
  }

  onClick(event) {
    const index = event.target.closest("[role=treeitem]")?.dataset.index;
    if (index === undefined) return;
    this.active = Number(index);
    if (event.target.className === "twisty") this.fold(this.rows[index]);
    else this.choose(this.rows[index]);
  }

  onKey(event) {
    const row = this.rows[this.active];
    if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
    const isOpen = this.open.has(row.key);
    const page = Math.floor(this.view.clientHeight / ROW_HEIGHT);
    const action = {
      ArrowDown: () => this.moveTo(this.active + 1),
      ArrowUp: () => this.moveTo(this.active - 1),
      PageDown: () => this.moveTo(this.active + page),
      PageUp: () => this.moveTo(this.active - page),
      Home: () => this.moveTo(0),
      End: () => this.moveTo(Infinity),
      ArrowRight: () => row.concept.children.length && (isOpen ? this.moveTo(this.active + 1) : this.fold(row)),
      ArrowLeft: () => (isOpen ? this.fold(row) : row.parent && this.moveTo(this.rows.indexOf(row.parent))),
      Enter: () => this.choose(row),
      " ": () => this.choose(row),
      "?": () => this.selection?.explain(row.concept.id),
      "/": () => this.search.select(),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  onSearchKey(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    const row = this.rows[this.active];
    if (["ArrowDown", "ArrowUp"].includes(event.key)) this.onKey(event);
    if (event.key === "Enter" && this.searching && row) {
      if (this.selection && !this.selection.has(row.concept.id)) this.choose(row);
      this.reveal([row.concept.id]);
      this.view.focus();
    }
    if (event.key === "Escape") this.view.focus();
  }
}
