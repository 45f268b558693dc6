// Sends each file in its own request, so that it is on disk, or listed with a cause, before the next.

const LISTED_FAILURES = 100;

// Yields a name and a way to open it, for a dropped file or for each file in a dropped folder.
async function* filesIn(entry, clutter) {
  if (entry.isFile) {
    yield [entry.name, () => new Promise((found, lost) => entry.file(found, lost))];
    return;
  }
  const reader = entry.createReader();
  const more = () => new Promise((found, lost) => reader.readEntries(found, lost));
  for (let children = await more(); children.length; children = await more()) {
    for (const child of children) if (!clutter.test(child.name)) yield* filesIn(child, clutter);
  }
}

// One drop, or one choice of files, is one batch. It is named after its first file or folder.
function newBatch(names) {
  const more = names.length > 1 ? ` and ${(names.length - 1).toLocaleString("en")} more` : "";
  return { batch: `${names[0]}${more}`, upload: crypto.getRandomValues(new Uint32Array(3)).join("-") };
}

class Uploader {
  constructor() {
    this.waiting = [];
    const input = element("input", { type: "file", multiple: true });
    const zone = element(
      "label",
      { className: "dropzone" },
      input,
      element("strong", {}, "Drop files or folders here, or click to choose"),
      element("span", {}, "PDFs and text files, as many as you like. Catalogue records go in as JSON Lines."),
    );
    this.bar = element("progress", { hidden: true, ariaLabel: "Files stored" });
    this.status = element("p", { role: "status" });
    this.problems = element("div", { className: "problem", role: "alert" });
    this.element = element("div", { className: "uploader" }, zone, this.bar, this.status, this.problems);
    input.onchange = () => {
      const batch = newBatch([...input.files].map((file) => file.name));
      for (const file of input.files) this.add(batch, file.name, () => file);
      input.value = "";
    };
    zone.ondragover = (event) => event.preventDefault();
    zone.ondrop = (event) => this.onDrop(event);
    addEventListener("beforeunload", (event) => this.waiting.length && event.preventDefault());
  }

  async onDrop(event) {
    event.preventDefault();
    const clutter = new RegExp(this.settings.clutter, "i");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const dropped = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    const batch = newBatch(dropped.map(([entry, file]) => (entry ?? file)?.name));
    for (const [entry, file] of dropped) {
      try {
        if (entry?.isDirectory) for await (const found of filesIn(entry, clutter)) this.add(batch, ...found);
        else this.add(batch, file.name, () => file);
      } catch (error) {
        this.add(batch, entry.name, () => Promise.reject(error));
      }
    }
  }

  add(batch, name, open) {
    if (this.waiting.push({ batch, name, open, ...this.settings }) === 1) this.sendAll();
  }

  async sendAll() {
    const counts = {};
    const problems = new Set();
    for (let done = 0; this.waiting.length; done++) {
      const all = done + this.waiting.length;
      Object.assign(this.bar, { hidden: false, value: done, max: all });
      this.status.textContent = `Storing ${done + 1} of ${all}. You can open other pages, but keep this tab open.`;
      const report = await this.send(this.waiting[0]);
      this.waiting.shift();
      for (const [what, number] of Object.entries(report.counts)) counts[what] = (counts[what] ?? 0) + number;
      // The first file's report replaces the last upload's list; after that, only news redraws it.
      if (done && !report.problems.length) continue;
      for (const problem of report.problems) problems.add(problem);
      const lines = [...problems].slice(0, LISTED_FAILURES);
      if (problems.size > lines.length) lines.push(`${problems.size - lines.length} more are not shown.`);
      this.problems.replaceChildren(...lines.map((line) => element("p", {}, line)));
    }
    this.bar.hidden = true;
    const parts = Object.entries(counts).map(([what, number]) => `${number.toLocaleString("en")} ${what}`);
    this.status.textContent = `Last upload: ${parts.join(", ")}.`;
  }

  async send({ batch, name, open, taxonomy, maxBytes }) {
    const failed = (cause) => ({ counts: { refused: 1 }, problems: [`${name}: ${cause}`] });
    try {
      const file = await open();
      if (file.size > maxBytes) return failed(`It is larger than ${maxBytes / 2 ** 20} MB. Split it.`);
      const body = new FormData();
      body.append("file", file);
      const reply = await fetch(`/api/uploads?${new URLSearchParams({ taxonomy, ...batch })}`, { method: "POST", body });
      if (reply.status === 401) return failed("You are signed out. Reload the page, and add it again.");
      const answer = await reply.json();
      return reply.ok ? answer : failed(answer.detail);
    } catch {
      return failed("It could not be opened, or the server did not answer. Add it again.");
    }
  }
}

export default function ({ parentElement, data }) {
  // Kept on the window, so that an upload goes on while other pages are open.
  const uploader = (window.taggerUploader ??= new Uploader());
  uploader.settings = data;
  const root = parentElement.querySelector(".root");
  if (uploader.element.parentElement !== root) root.replaceChildren(uploader.element);
}
