// The document's side of the review desk: its pages, or the text that was read.

// The text on the desk has a blank line for each page break.
const asShown = (passage) => passage.replaceAll("\f", "\n\n").trim();

class Viewer {
  constructor({ id, name, title, pages, text, hasFile }) {
    Object.assign(this, { title, pages, text });
    const file = `/api/originals/${encodeURIComponent(id)}`;
    const pageImage = (_, index) =>
      element("img", { loading: "lazy", alt: `Page ${index + 1}`, src: `${file}/pages/${index + 1}` });
    this.views = {
      ...(pages ? { Pages: () => Array.from({ length: pages }, pageImage) } : {}),
      ...(text ? { Text: () => [element("div", { className: "text", dir: "auto" }, text)] } : {}),
    };
    const labels = Object.keys(this.views);
    this.tabs = labels.map((label) => element("button", { className: "tab", onclick: () => this.open(label) }, label));
    this.heading = element("h2", { dir: "auto", title }, title || name);
    this.body = element("div", { className: "paper", tabIndex: 0, role: "document", ariaLabel: "Document" });
    const about = element(
      "div",
      { className: "about" },
      element("span", { className: "name", title: name }, name + (pages > 1 ? ` · ${pages} pages` : "")),
      ...(labels.length > 1 ? this.tabs : []),
      hasFile && element("a", { href: file }, "Download"),
    );
    this.element = element("section", {}, this.heading, about, this.body);
    if (labels.length) this.open(labels[0]);
  }

  open(label) {
    this.view = label;
    for (const tab of this.tabs) tab.ariaPressed = tab.textContent === label;
    this.body.replaceChildren(...this.views[label]());
    this.body.scrollTop = 0;
  }

  hasPage(page) {
    return page >= 1 && page <= this.pages;
  }

  canShow({ passage, page }) {
    return this.hasPage(page) || [this.text, this.title].some((text) => text.includes(asShown(passage)));
  }

  // A reviewer who has chosen a PDF's text stays in it, if the passage is there.
  show({ passage, page }) {
    const wanted = asShown(passage);
    const inText = this.text.includes(wanted);
    this.mark?.replaceWith(...this.mark.childNodes);
    if (this.hasPage(page) && !(inText && this.view === "Text")) {
      if (this.view !== "Pages") this.open("Pages");
      this.scrollTo(this.body.children[page - 1], 0);
    } else if (inText) {
      if (this.view !== "Text") this.open("Text");
      this.highlight(this.body.firstChild, wanted);
      this.scrollTo(this.mark, this.body.clientHeight / 4);
    } else {
      this.highlight(this.heading, wanted);
    }
  }

  highlight(holder, passage) {
    const text = holder.textContent;
    const start = text.indexOf(passage);
    this.mark = element("mark", { className: "found" }, passage);
    holder.replaceChildren(text.slice(0, start), this.mark, text.slice(start + passage.length));
  }

  // scrollIntoView would move the whole page too.
  scrollTo(target, spaceAbove) {
    this.body.scrollTop += target.getBoundingClientRect().top - this.body.getBoundingClientRect().top - spaceAbove;
  }
}
