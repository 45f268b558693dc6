// The bar above the list: the selection with its actions, and the pages.

class ListHead {
  constructor(library) {
    this.library = library;
    const onchange = () => library.select(library.page.rows.map((row) => row.key), this.box.checked);
    this.box = element("input", { type: "checkbox", ariaLabel: "Select this page", onchange });
    this.summary = element("span", { className: "summary", role: "status" });
    this.all = button("", () => library.selectAll().then(() => this.none.focus()), { className: "quiet" });
    this.none = button("Clear", () => (library.select([...library.selected], false), this.box.focus()), { className: "quiet", ariaLabel: "Clear the selection" });
    this.actions = element("div", { className: "buttons" });
    const turn = (label, sign, step) => button(sign, () => this.turnTo(library.view.page + step), { ariaLabel: label, title: label });
    [this.back, this.on] = [turn("Previous page", "‹", -1), turn("Next page", "›", 1)];
    this.number = element("input", { type: "number", min: 1, ariaLabel: "Page", onchange: () => this.turnTo(Math.round(this.number.value)) });
    this.pages = element("span", { className: "faint" });
    this.pager = element("div", { className: "bar pager" }, this.back, this.number, this.pages, this.on);
    const pick = element("label", { className: "pick" }, this.box);
    this.element = element("div", { className: "bar head" }, pick, this.summary, this.all, this.none, this.actions, this.pager);
  }

  turnTo(wanted) {
    const { library } = this;
    const number = Math.max(1, Math.min(library.page.pages, wanted));
    if (number === library.view.page) this.draw();
    else library.turnTo(number);
  }

  draw() {
    const { page, selected, view, actions } = this.library;
    const { rows = [], total = 0, pages = 1 } = page ?? {};
    const ticked = rows.filter((row) => selected.has(row.key)).length;
    Object.assign(this.box, { disabled: !rows.length, checked: ticked > 0 && ticked === rows.length, indeterminate: ticked > 0 && ticked < rows.length });
    const summary = selected.size ? `${selected.size.toLocaleString("en")} selected` : page ? counted(total, "document") : "";
    if (this.summary.textContent !== summary) this.summary.textContent = summary;
    Object.assign(this.all, { hidden: !selected.size || selected.size >= total, textContent: `Select all ${total.toLocaleString("en")}` });
    this.none.hidden = !selected.size;
    this.actions.replaceChildren(...(selected.size ? actions.buttons(view.status, selected) : []));
    this.pager.hidden = pages === 1;
    Object.assign(this.number, { max: pages, value: view.page });
    this.pages.textContent = `of ${pages.toLocaleString("en")}`;
    this.back.ariaDisabled = view.page <= 1;
    this.on.ariaDisabled = view.page >= pages;
  }
}
