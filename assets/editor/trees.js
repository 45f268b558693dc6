// The editor's two trees: the one that follows edits, and the one in dialogs.

class LivingTree extends Tree {
  // Takes another revision's concepts, and keeps the open branches, the search and the position.
  follow(concepts) {
    const place = ({ concept, parent }) => `${parent?.key ?? ""}\n${concept.id}`;
    const before = this.current && place(this.rows[this.active]);
    const sameLanguages = String(concepts.languages) === String(this.concepts.languages);
    this.concepts = concepts;
    this.top = this.searching ? concepts.search(this.search.value) : concepts.roots;
    this.layOut();
    const found = this.rows.findIndex((row) => row.concept.id === before?.split("\n").at(-1) && place(row) === before);
    this.active = found >= 0 ? found : Math.max(0, Math.min(this.active, this.rows.length - 1));
    this.draw();
    if (sameLanguages) return;
    this.element.querySelector("select")?.remove();
    if (concepts.languages.length) this.search.after(this.languageMenu());
  }

  // Opens and scrolls no more than it takes to show the concept.
  bringIntoView(id) {
    if (!this.concepts.byId.has(id)) return;
    if (this.current?.id === id) return this.moveTo(this.active);
    const { scrollTop, clientHeight } = this.view;
    this.reveal([id]);
    const top = this.active * ROW_HEIGHT;
    if (top >= scrollTop && top + ROW_HEIGHT <= scrollTop + clientHeight) this.view.scrollTop = scrollTop;
    this.draw();
  }
}

// Chooses one concept, or with `orTop` the top level, whose value is null. Until then it is undefined.
class Picker {
  constructor(concepts, caption, { value, orTop = false, onChange = null } = {}) {
    Object.assign(this, { concepts, value, onChange });
    const pick = (id) => this.pick(id);
    this.tree = new Tree(concepts, { choose: pick, selected: (id) => id === this.value });
    this.tree.view.ariaLabel = caption;
    this.chosen = element("strong", { className: "name", dir: "auto" });
    this.caption = element("span", {}, caption);
    this.toTop = orTop && button("Top level", () => pick(null), { className: "quiet" });
    const line = element("div", { className: "bar chosen", role: "status" }, this.caption, this.chosen, this.toTop);
    this.element = element("div", { className: "picker" }, line, this.tree.element);
    this.draw();
    if (value) requestAnimationFrame(() => this.tree.reveal([value]));
  }

  pick(id) {
    this.value = id;
    this.draw();
    this.onChange?.(id);
  }

  draw() {
    const concept = this.concepts.byId.get(this.value);
    const unchosen = this.value === null ? "Top level" : "(choose below)";
    this.chosen.textContent = concept?.label ?? unchosen;
    this.chosen.title = concept ? this.concepts.trail(concept) : "";
    if (this.toTop) this.toTop.hidden = this.value === null;
    this.tree.draw();
  }

  required() {
    if (this.value === undefined) throw new Error("Choose a concept in the tree.");
    return this.value;
  }
}
