// The list of proposals, alternatives and added tags.

const [FEWEST_ROWS, USUAL_ROWS] = [4, 6.5]; // half a row shows that there are more

class TagList {
  constructor(sheet) {
    this.sheet = sheet;
    this.rows = new Map();
    this.element = element("div", { className: "tags", role: "group", ariaLabel: "Tags", tabIndex: -1 });
  }

  // The height is set only here, so that the tree does not move when it adds a row.
  restart() {
    const { listed, chosen } = this.sheet.draft;
    const rows = Math.max(FEWEST_ROWS, Math.min(USUAL_ROWS, listed.length + 1), chosen.length + 1.5);
    this.element.style.setProperty("--rows", rows);
    this.clear();
    this.draw();
  }

  clear() {
    this.rows.clear();
    this.element.replaceChildren();
  }

  // A tick only ever adds a row, so that none moves under the pointer or loses the focus.
  draw() {
    const { draft, cursor } = this.sheet;
    if ([...this.rows.keys()].some((id, index) => id !== draft.listed[index])) this.clear();
    const stop = draft.listed.includes(cursor) ? cursor : draft.listed[0];
    draft.listed.forEach((id, index) => {
      if (!this.rows.has(id)) this.rows.set(id, this.element.appendChild(this.row(id, index)));
      const row = this.rows.get(id);
      Object.assign(row.querySelector("input"), { checked: draft.has(id), tabIndex: id === stop ? 0 : -1 });
      row.classList.toggle("active", id === cursor);
      row.classList.toggle("implied", draft.implied.has(id));
    });
  }

  row(id, index) {
    const { sheet } = this;
    const concept = sheet.concepts.byId.get(id);
    const label = sheet.label(id);
    const parent = concept?.parents[0];
    const confidence = sheet.suggestions.get(id)?.confidence;
    const box = element("input", { type: "checkbox", ariaLabel: label, onchange: () => sheet.toggle(id) });
    box.onfocus = () => void (id === sheet.cursor || sheet.point(id));
    const trail = concept ? sheet.concepts.trail(concept) : "";
    box.ariaDescription = [confidence && percent(confidence), trail, concept?.note].filter(Boolean).join(". ");
    return element(
      "div",
      { className: "tag", title: [trail, label, concept?.note].filter(Boolean).join("\n"), onclick: () => sheet.goTo(id) },
      element("span", { className: "number", ariaHidden: true }, index < 9 && String(index + 1)),
      element("label", {}, box),
      element("span", { className: "label", dir: "auto" }, label),
      element("span", { className: "trail" }, parent && element("bdi", {}, trail)),
      confidence !== undefined && element("progress", { value: confidence, ariaHidden: true }),
      confidence !== undefined && element("span", { className: "figure" }, percent(confidence)),
    );
  }

  scrollTo(id) {
    const row = this.rows.get(id);
    if (!row) return;
    const lowest = row.offsetTop + row.offsetHeight - this.element.clientHeight;
    this.element.scrollTop = Math.min(row.offsetTop, Math.max(this.element.scrollTop, lowest));
  }

  focus(id) {
    (this.rows.get(id)?.querySelector("input") ?? this.element).focus({ preventScroll: true });
  }
}
