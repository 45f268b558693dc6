// The list of documents.

const STATUS_NAMES = { "to-review": "To review", reviewed: "Reviewed", automatic: "Automatic", waiting: "Being read", failed: "Failed", binned: "In the bin" };
const ORIGIN_NAMES = { reviewed: "Reviewed tags", automatic: "Automatic tags, which nobody has read", proposed: "Proposed tags" };
const WITHOUT_TAGS = { reviewed: "No subject applies", proposed: "No tag is proposed", hidden: "Tags are hidden for a blind review" };
const MOST_TAGS_SHOWN = 8;
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

// The pieces at odd positions match the search.
const marked = (pieces) => pieces.map((piece, position) => (position % 2 ? element("mark", {}, piece) : piece));

class Rows {
  // The hooks are `open(id)`, `browse(concept's id)` and `select(keys, on)`.
  constructor(taxonomy, hooks) {
    Object.assign(this, { taxonomy, hooks, rows: [], boxes: [], lastTicked: null });
    this.element = element("ul", { className: "rows", ariaLabel: "Documents", onkeydown: (event) => this.onKey(event) });
  }

  // `concepts` is null until the taxonomy has loaded.
  draw(rows, concepts) {
    const focused = this.element.getRootNode().activeElement?.dataset.place;
    if (rows[0]?.key !== this.rows[0]?.key) this.lastTicked = null;
    Object.assign(this, { rows, concepts, boxes: [] });
    this.element.replaceChildren(...rows.map((row, index) => this.drawRow(row, index)));
    if (focused) this.element.querySelector(`[data-place="${focused}"]`)?.focus({ preventScroll: true });
  }

  tick(selected) {
    this.boxes.forEach((box, index) => (box.checked = selected.has(this.rows[index].key)));
  }

  drawRow(row, index) {
    const [title, name] = [row.title.join(""), row.name.join("")];
    const box = element("input", { type: "checkbox", ariaLabel: `Select ${title}`, onclick: (event) => this.onTick(index, event) });
    const href = documentAddress(row.id, this.taxonomy);
    const link = element("a", { className: "title", href, title, dir: "auto", onclick: (event) => this.onOpen(row, event) }, ...marked(row.title));
    box.dataset.place = `box-${row.key}`;
    link.dataset.place = `link-${row.key}`;
    this.boxes.push(box);
    return element(
      "li",
      {},
      element("label", { className: "pick" }, box),
      element(
        "div",
        { className: "about" },
        link,
        row.problem ? element("p", { className: "snippet cause", title: row.problem }, row.problem) : element("p", { className: "snippet", dir: "auto" }, ...marked(row.snippet)),
        this.drawTags(row),
      ),
      element(
        "div",
        { className: "facts" },
        element("span", { className: `status ${row.status}` }, STATUS_NAMES[row.status]),
        name && element("span", { className: "name", title: name, dir: "auto" }, ...marked(row.name)),
        element("span", { title: "When it was added" }, DAY.format(new Date(`${row.added}Z`))),
      ),
    );
  }

  drawTags({ origin, tags }) {
    if (!tags.length) return element("p", { className: "tags faint" }, WITHOUT_TAGS[origin]);
    const labels = tags.map(([id, label]) => this.concepts?.byId.get(id)?.label ?? label);
    const chips = tags.slice(0, MOST_TAGS_SHOWN).map(([id], position) => {
      const concept = this.concepts?.byId.get(id);
      if (this.concepts && !concept) return element("s", { className: `tag ${origin}`, title: "This concept is retired.", dir: "auto" }, labels[position]);
      const title = [concept && this.concepts.trail(concept), labels[position]].filter(Boolean).join(" › ");
      return button(labels[position], () => this.hooks.browse(id), { className: `tag ${origin}`, title, dir: "auto", tabIndex: -1 });
    });
    const rest = labels.slice(MOST_TAGS_SHOWN);
    return element(
      "div",
      { className: "tags", role: "group", ariaLabel: ORIGIN_NAMES[origin] },
      origin !== "reviewed" && element("span", { className: "faint", title: ORIGIN_NAMES[origin] }, origin === "proposed" ? "Proposed" : "Automatic"),
      ...chips,
      rest.length > 0 && element("span", { className: "faint", title: rest.join("; ") }, `and ${rest.length} more`),
    );
  }

  onTick(index, { shiftKey, target }) {
    const other = shiftKey ? (this.lastTicked ?? index) : index;
    this.lastTicked = index;
    const run = this.rows.slice(Math.min(index, other), Math.max(index, other) + 1);
    this.hooks.select(run.map((row) => row.key), target.checked);
  }

  // A click that asks for a new tab or window is left to the browser.
  onOpen(row, event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    this.hooks.open(row.id);
  }

  onKey(event) {
    const item = event.target.closest("li");
    if (!item || event.ctrlKey || event.metaKey || event.altKey) return;
    const next = { ArrowDown: item.nextSibling, ArrowUp: item.previousSibling }[event.key];
    if (next) next.querySelector(event.target.localName).focus();
    else if (event.key === " " && event.target.localName === "a") item.querySelector("input").click();
    else return;
    event.preventDefault();
  }
}
