// What a table or a MARC file would add, with the choice of its columns. Nothing is stored until Import.

const ROLES = { id: "Id", title: "Title", text: "Text", language: "Language", subjects: "Subjects" };
const LISTED_MISSES = 100;
const figure = (number) => number.toLocaleString("en");

function table(kind, label, headings, rows) {
  const cells = (row) => row.map((cell) => element("td", { dir: "auto" }, cell));
  const head = element("tr", {}, ...headings.map((heading) => element("th", { scope: "col" }, heading)));
  const body = element("tbody", {}, ...rows.map((row) => element("tr", {}, ...cells(row))));
  const scrolling = { className: `sheet ${kind}`, tabIndex: 0, role: "group", ariaLabel: label };
  return element("div", scrolling, element("table", {}, element("thead", {}, head), body));
}

class Preview {
  // `send` posts the file again, with a choice of columns. `onEnd` gets the import's report, or nothing.
  constructor(shown, send, onEnd) {
    Object.assign(this, { send, onEnd, asked: 0, columns: null, opened: new Set() });
    this.element = element("section", { className: "preview", ariaLabel: `Preview of ${shown.name}` });
    this.problem = element("p", { className: "problem", role: "alert" });
    this.draw(shown);
  }

  draw(shown) {
    this.shown = shown;
    const focused = this.element.getRootNode().activeElement?.ariaLabel;
    const scrolled = this.element.querySelector(".columns")?.scrollTop ?? 0;
    const summary = `${counted(shown.records, "record")}: ${figure(shown.usable)} to store, ${figure(shown.reviewed)} of them as reviewed.`;
    const label = shown.obstacle ? "Import" : `Import ${counted(shown.usable, "record")}`;
    this.confirm = button(label, () => this.import(), { className: "primary", disabled: !shown.usable });
    this.discard = button("Discard", () => this.end());
    this.problem.textContent = shown.obstacle;
    const parts = [
      element("h2", { dir: "auto" }, shown.name),
      element("p", { role: "status" }, shown.obstacle ? "" : summary),
      ...shown.notes.map((note) => element("p", { className: "notice" }, note)),
      shown.columns.length > 0 && this.columnTable(),
      ...this.lists(),
      this.problem,
      element("div", { className: "buttons" }, this.confirm, this.discard),
    ];
    this.element.replaceChildren(...parts.filter(Boolean));
    this.element.querySelector(".columns")?.scrollTo(0, scrolled);
    if (focused) [...this.element.querySelectorAll("select")].find((each) => each.ariaLabel === focused)?.focus();
  }

  columnTable() {
    const { columns, format, given, matched } = this.shown;
    const isTable = format === "table";
    const choices = [["", "Not used"], ...Object.entries(ROLES).filter(([role]) => isTable || role === "subjects")];
    const ordered = (this.order ??= columns.toSorted((a, b) => !a.role - !b.role).map((each) => each.name));
    const rows = columns.toSorted((a, b) => ordered.indexOf(a.name) - ordered.indexOf(b.name)).map((column) => [
      column.name,
      choices.some(([role]) => role === (column.role ?? ""))
        ? menu(`Use of ${column.name}`, choices, column.role ?? "", (role) => this.choose(column, role))
        : ROLES[column.role],
      figure(column.filled),
      Object.hasOwn(given, column.name) && `${figure(Object.hasOwn(matched, column.name) ? matched[column.name] : 0)} of ${figure(given[column.name])}`,
      column.example,
    ]);
    return table("columns", "Columns", [isTable ? "Column" : "MARC field", "Used as", "Records", "Subjects matched", "Example"], rows);
  }

  lists() {
    const { samples, misses, unmatched, problems, refused } = this.shown;
    const collapsed = (key, title, ...content) => {
      const ontoggle = (event) => this.opened[event.target.open ? "add" : "delete"](key);
      return element("details", { open: this.opened.has(key), ontoggle }, element("summary", {}, title), ...content);
    };
    const missed = misses.slice(0, LISTED_MISSES).map(([[subject, cause], times]) => [subject, cause, figure(times)]);
    const sampled = samples.map((each) => [each.id, each.title, each.text, each.concepts.join("; ")]);
    return [
      samples.length > 0 && collapsed("samples", "The first records, as they will be stored", table("sample", "Sample records", ["Id", "Title", "Text", "Tags"], sampled)),
      unmatched > 0 && collapsed(
        "misses",
        `${counted(unmatched, "subject")} without a match`,
        element("p", { className: "faint" }, "They are left out. A record with no other subject goes to the review queue. ", button("Download the list", () => this.download(), { className: "quiet" })),
        table("unmatched", "Unmatched subjects", ["Subject", "Cause", "Times"], missed),
      ),
      refused > 0 && collapsed("problems", `${counted(refused, "record")} cannot be read`, table("refused", "Refused records", ["Cause"], problems.slice(0, LISTED_MISSES).map((each) => [each]))),
    ];
  }

  download() {
    // The count comes first, so that no line starts as a formula if a spreadsheet opens it.
    const lines = this.shown.misses.map(([[subject, cause], times]) => `${times} × ${subject.replace(/\s+/g, " ")} (${cause})\n`);
    const href = URL.createObjectURL(new Blob(lines, { type: "text/plain" }));
    element("a", { href, download: "unmatched-subjects.txt" }).click();
    URL.revokeObjectURL(href);
  }

  async choose(column, role) {
    if (role === "id") for (const other of this.shown.columns) if (other.role === "id") other.role = null;
    column.role = role || null;
    const named = (wanted) => this.shown.columns.filter((each) => each.role === wanted).map((each) => each.name);
    this.columns = Object.fromEntries(Object.keys(ROLES).map((each) => [each, named(each)]));
    const asked = ++this.asked;
    this.confirm.disabled = true;
    const report = await this.send(this.columns, true);
    if (asked !== this.asked) return;
    if (report.previews.length) return this.draw(report.previews[0]);
    this.problem.textContent = report.problems[0];
    this.confirm.disabled = false;
  }

  async import() {
    if (this.confirm.disabled) return;
    for (const control of this.element.querySelectorAll("select, .buttons button")) control.disabled = true;
    this.confirm.textContent = "Importing…";
    const report = await this.send(this.columns, false);
    if (!report.failed) return this.end(report);
    this.draw(this.shown);
    this.problem.textContent = report.problems[0];
  }

  end(report) {
    this.element.remove();
    this.onEnd(report);
  }
}
