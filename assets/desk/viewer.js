// The document's side of the review desk: its pages, or the text that was read.

const VIEW_LABELS = { pages: "Pages", text: "Text" };
const asShown = (text) => text.replaceAll("\f", "\n\n");
// A highlight has its block laid out anew, so a long text is cut up: at line ends, or else at spaces.
const BLOCK = /[^]{1,6000}$|[^]{1000,6000}\n|[^]{1000,6000}\s|[^]{1,6000}/gu;

class Viewer {
  constructor({ document: { id, name, title, pages, original }, text, text_is_cut }, actions) {
    Object.assign(this, { title, pages, text: asShown(text), file: `originals/${encodeURIComponent(id)}` });
    const page = (_, index) =>
      element("div", { className: "page" }, element("img", { loading: "lazy", alt: `Page ${index + 1}`, src: `/api/${this.file}/pages/${index + 1}` }));
    const remark = (words) => element("p", { className: "empty faint" }, words);
    const blocks = () => this.text.match(BLOCK).map((block) => element("div", {}, block));
    const paragraphs = () => [element("div", { className: "text" }, ...blocks()), text_is_cut && remark("Only the beginning is shown here.")];
    this.views = {
      ...(pages ? { pages: () => Array.from({ length: pages }, page) } : {}),
      text: () => (text.trim() ? paragraphs().filter(Boolean) : [remark("There is no text to show.")]),
    };
    this.tabs = pages ? Object.keys(this.views).map((name) => button(VIEW_LABELS[name], () => this.open(name), { className: "tab", name })) : [];
    this.zoomer = pages > 0 && button("Zoom", () => this.zoom(), { className: "tab", ariaPressed: false, title: "Key: z" });
    this.heading = element("h2", { dir: "auto", title }, title || name);
    this.body = element("div", { className: "paper", tabIndex: 0, role: "document", ariaLabel: "Document" });
    const about = element(
      "div",
      { className: "about" },
      element("span", { className: "name faint", title: name }, element("bdi", {}, title && name), pages > 1 && `${title && " · "}${pages} pages`),
      ...this.tabs,
      this.zoomer,
      ...actions,
      original && element("a", { href: `/api/${this.file}` }, "Download"),
    );
    this.element = element("section", { className: "viewer", ariaLabel: "The document" }, this.heading, about, this.body);
    this.open(pages ? "pages" : "text");
  }

  open(view) {
    this.view = view;
    if (this.zoomer) this.zoomer.disabled = view !== "pages";
    for (const tab of this.tabs) tab.ariaPressed = tab.name === view;
    this.body.replaceChildren(...this.views[view]());
    this.body.scrollTop = 0;
    if (this.shown) this.show(this.shown, this.jumped);
  }

  // Keeps the middle of the view where it is.
  zoom() {
    if (this.view !== "pages") return;
    const { body } = this;
    const middle = (body.scrollTop + body.clientHeight / 2) / body.scrollHeight;
    this.zoomer.ariaPressed = body.classList.toggle("zoomed");
    body.scrollTo((body.scrollWidth - body.clientWidth) / 2, middle * body.scrollHeight - body.clientHeight / 2);
  }

  hasPage(page) {
    return page >= 1 && page <= this.pages;
  }

  canShow({ passage, page }) {
    return this.hasPage(page) || [this.text, this.title].some((text) => text.includes(asShown(passage).trim()));
  }

  // Highlights a suggestion's evidence, or nothing, in the view that is open.
  show(evidence, jump) {
    Object.assign(this, { shown: evidence, jumped: jump });
    for (const mark of this.element.querySelectorAll(".found")) mark.replaceWith(...mark.childNodes);
    const passage = asShown(evidence?.passage ?? "").trim();
    if (!passage) return;
    if (this.view === "pages" && this.hasPage(evidence.page)) this.showOnPage(evidence, jump);
    else if (this.view === "text" && this.text.includes(passage)) this.reach(this.highlight(this.body.firstChild.children, this.text, passage), jump);
    else if (this.title.includes(passage)) this.highlight([this.heading], this.title, passage);
  }

  async showOnPage(evidence, jump) {
    const page = this.body.children[evidence.page - 1];
    const asked = (this.asked = request(`${this.file}/pages/${evidence.page}/boxes`, { method: "POST", body: { passage: evidence.passage } }));
    const boxes = await asked.catch(() => []);
    if (this.asked !== asked || this.shown !== evidence) return;
    const marks = boxes.map(([left, top, width, height]) => {
      const mark = element("mark", { className: "found" });
      mark.style.cssText = Object.entries({ left, top, width, height }).map(([side, share]) => `${side}: ${100 * share}%`).join(";");
      return page.appendChild(mark);
    });
    this.reach(marks[0] ?? page, jump);
  }

  // The blocks make up the text. Returns the first mark.
  highlight(blocks, text, passage) {
    let [start, first] = [text.indexOf(passage), null];
    for (const block of blocks) {
      const own = block.textContent;
      const [from, to] = [Math.max(0, start), Math.min(own.length, start + passage.length)];
      if (from < to) {
        const mark = element("mark", { className: "found" }, own.slice(from, to));
        block.replaceChildren(own.slice(0, from), mark, own.slice(to));
        first ??= mark;
      }
      start -= own.length;
    }
    return first;
  }

  // scrollIntoView would move the whole page too.
  reach(target, jump) {
    if (!jump) return;
    const [own, frame] = [target, this.body].map((each) => each.getBoundingClientRect());
    const spaceAbove = own.height < frame.height / 2 ? frame.height / 4 : 0;
    if (own.top < frame.top || own.bottom > frame.bottom) this.body.scrollTop += own.top - frame.top - spaceAbove;
    if (own.left < frame.left || own.right > frame.right) this.body.scrollLeft += (own.left + own.right - frame.left - frame.right) / 2;
  }

  scrollBy(screens) {
    this.body.scrollTop += 0.85 * screens * this.body.clientHeight;
  }
}
