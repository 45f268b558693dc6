// Sends one request after another, so that its files are on disk, or listed with a cause, before the next.

const LISTED_LINES = 100;
// A request costs more than storing a small document does, so several share one.
const SHARED = { files: 20, bytes: 2 ** 20, names: /\.(txt|md|html?|pdf|docx|odt|rtf)$/i };

// `found` are pairs of a name and a way to open the file. Annif's a.key or a.tsv goes with its a.txt.
function grouped(found, { subjectFile }) {
  const isSubjects = (name) => new RegExp(subjectFile, "i").test(name);
  const groups = found.filter(([name]) => !isSubjects(name)).map((each) => [each]);
  const byName = new Map(groups.map((group) => [group[0][0], group]));
  for (const each of found.filter(([name]) => isSubjects(name))) {
    const document = ["txt", "pdf"].map((suffix) => byName.get(each[0].slice(0, -3) + suffix)).find(Boolean);
    if (document) document.push(each);
    else groups.push([each]);
  }
  return groups;
}

// Yields the groups of files in a dropped folder, and in the folders below it.
async function* groupsIn(folder, settings) {
  const reader = folder.createReader();
  const more = () => new Promise((found, lost) => reader.readEntries(found, lost));
  const entries = [];
  for (let some = await more(); some.length; some = await more()) entries.push(...some);
  const visible = entries.filter((entry) => !new RegExp(settings.clutter, "i").test(entry.name));
  const files = visible.filter((entry) => entry.isFile);
  yield* grouped(files.map((entry) => [entry.name, () => new Promise((found, lost) => entry.file(found, lost))]), settings);
  for (const entry of visible) if (!entry.isFile) yield* groupsIn(entry, settings);
}

// One drop, or one choice of files, is one batch. It is named after its first file or folder.
function newBatch(names) {
  const more = names.length > 1 ? ` and ${(names.length - 1).toLocaleString("en")} more` : "";
  return { batch: `${names[0]}${more}`, upload: crypto.getRandomValues(new Uint32Array(3)).join("-") };
}

// How many of the first uploads can go in one request.
async function countSharing(uploads) {
  const names = new Set();
  let bytes = 0;
  for (const { batch, files, alone } of uploads) {
    const [[name, open], companion] = files;
    if (alone || companion || batch !== uploads[0].batch || !SHARED.names.test(name) || names.has(name)) break;
    bytes += await Promise.resolve(open()).then((file) => file.size, () => Infinity);
    if (bytes > SHARED.bytes || names.add(name).size === SHARED.files) break;
  }
  return Math.max(1, names.size);
}

async function sendFiles({ batch, files, taxonomy, maxBytes }, preview, fields = {}) {
  const failed = (cause) => ({ failed: true, counts: { refused: 1 }, problems: [`${files[0][0]}: ${cause}`], notes: [], previews: [] });
  try {
    const body = new FormData();
    for (const [, open] of files) body.append("file", await open());
    if (body.getAll("file").some((file) => file.size > maxBytes)) return failed(`It is larger than ${maxBytes / 2 ** 20} MB. Split it.`);
    for (const [name, value] of Object.entries(fields)) if (value) body.append(name, value);
    const reply = await fetch(`/api/uploads?${new URLSearchParams({ taxonomy, preview, ...batch })}`, { method: "POST", body });
    if (reply.status === 401) return failed("You are signed out. Reload the page, and add it again.");
    const answer = await reply.json();
    return reply.ok ? answer : failed(answer.detail);
  } catch {
    return failed("It could not be opened, or the server did not answer. Add it again.");
  }
}

class Uploader {
  constructor() {
    this.waiting = [];
    this.previews = new Set();
    const input = element("input", { type: "file", multiple: true });
    const zone = element(
      "label",
      { className: "dropzone" },
      input,
      element("strong", {}, "Drop files or folders here, or click to choose"),
      element("span", {}, "PDF, Word, OpenDocument, RTF, PowerPoint, EPUB, web pages, text and scans, or ZIP files of them."),
      element("span", {}, "A catalogue in MARC, CSV, Excel, JSON Lines or Annif's formats brings its subjects as reviews."),
    );
    this.bar = element("progress", { hidden: true, ariaLabel: "Files stored" });
    this.status = element("p", { role: "status" });
    const list = (className, ariaLabel) => element("div", { className, role: "alert", ariaLabel, tabIndex: 0 });
    this.lists = { problems: list("problem", "Refused"), notes: list("notice", "Notes") };
    this.all = button("", () => this.importAll(), { className: "primary", hidden: true });
    this.element = element("div", { className: "uploader" }, zone, this.bar, this.status, ...Object.values(this.lists), this.all);
    input.onchange = () => {
      this.addFiles(newBatch([...input.files].map((file) => file.name)), [...input.files]);
      input.value = "";
    };
    zone.ondragover = (event) => event.preventDefault();
    zone.ondrop = (event) => this.onDrop(event);
    addEventListener("beforeunload", (event) => this.isBusy && event.preventDefault());
  }

  get isBusy() {
    return this.waiting.length + this.previews.size > 0;
  }

  async onDrop(event) {
    event.preventDefault();
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const dropped = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    const batch = newBatch(dropped.map(([entry, file]) => (entry ?? file)?.name));
    const groups = [];
    for (const [entry] of dropped.filter(([entry]) => entry?.isDirectory)) {
      try {
        for await (const group of groupsIn(entry, this.settings)) groups.push(group);
      } catch (error) {
        groups.push([[entry.name, () => Promise.reject(error)]]);
      }
    }
    for (const group of groups) this.add(batch, group);
    this.addFiles(batch, dropped.filter(([entry]) => !entry?.isDirectory).map(([, file]) => file));
  }

  addFiles(batch, files) {
    for (const group of grouped(files.map((file) => [file.name, () => file]), this.settings)) this.add(batch, group);
  }

  add(batch, files) {
    if (!this.isBusy) this.outcome = { counts: {}, problems: new Set(), notes: new Set() };
    if (this.waiting.push({ batch, files, ...this.settings }) === 1) this.sendAll();
  }

  async sendAll() {
    for (let done = 0; this.waiting.length; ) {
      const all = done + this.waiting.length;
      Object.assign(this.bar, { hidden: false, value: done, max: all });
      this.status.textContent = `Storing ${done + 1} of ${all}. You can open other pages, but keep this tab open.`;
      const some = this.waiting.slice(0, await countSharing(this.waiting));
      const next = { ...some[0], files: some.flatMap((each) => each.files) };
      const report = await sendFiles(next, true);
      if (report.failed && some.length > 1) {
        // So that each is stored, or listed with its own cause.
        for (const each of some) each.alone = true;
        continue;
      }
      this.waiting.splice(0, some.length);
      for (const shown of report.previews) this.showPreview(next, shown);
      this.note(report, done === 0);
      done += some.length;
    }
    this.bar.hidden = true;
  }

  showPreview(upload, shown) {
    const send = (columns, preview) => sendFiles(upload, preview, { only: shown.name, columns: columns && JSON.stringify(columns) });
    const preview = new Preview(shown, send, (report) => {
      this.previews.delete(preview);
      this.note(report ?? { counts: {}, problems: [], notes: [] });
    });
    this.previews.add(preview);
    this.element.append(preview.element);
  }

  async importAll() {
    this.all.disabled = true;
    for (const preview of [...this.previews]) if (this.previews.has(preview)) await preview.import();
    this.all.disabled = false;
  }

  // An upload's first report replaces the last upload's lists; after that, only news redraws them.
  note(report, isFirst = false) {
    const { counts } = this.outcome;
    for (const [what, number] of Object.entries(report.counts)) counts[what] = (counts[what] ?? 0) + number;
    for (const [kind, list] of Object.entries(this.lists)) {
      if (!isFirst && !report[kind].length) continue;
      const all = this.outcome[kind];
      for (const line of report[kind]) all.add(line);
      const lines = [...all].slice(0, LISTED_LINES);
      if (all.size > lines.length) lines.push(`${all.size - lines.length} more are not shown.`);
      list.replaceChildren(...lines.map((line) => element("p", {}, line)));
    }
    Object.assign(this.all, { hidden: this.previews.size < 2, textContent: `Import all ${this.previews.size} catalogues` });
    if (this.waiting.length) return;
    const parts = Object.entries(counts).map(([what, number]) => `${figure(number)} ${what}`);
    const stored = Object.values(counts).some(Boolean) ? `Last upload: ${parts.join(", ")}.` : "";
    const asked = this.previews.size ? "Check how the records were read, and then import them." : "";
    this.status.textContent = `${stored} ${asked}`.trim();
  }
}

export default function ({ parentElement, data }) {
  // Kept on the window, so that an upload goes on while other pages are open.
  const uploader = (window.taggerUploader ??= new Uploader());
  uploader.settings = data;
  const root = parentElement.querySelector(".root");
  if (uploader.element.parentElement !== root) root.replaceChildren(uploader.element);
}
