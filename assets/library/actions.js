// What can be done with the selected documents.

const KEYS_A_REQUEST = 500;
const LONGEST_SELECTION = 1_000_000; // characters, as a request has at most 1 MB

const paragraph = (text) => element("p", {}, text);

class BulkActions {
  // `done({message, failure, undo, handled})` is called whenever documents may have changed.
  // `exported(report)` is called as a download starts and ends.
  constructor(root, { taxonomy, isAdmin, formats }, done, exported) {
    Object.assign(this, { root, taxonomy, isAdmin, formats, done, exported });
  }

  buttons(status, selected) {
    const action = (label, name, properties) => button(label, () => this[name]([...selected]), properties);
    if (status === "bin") {
      const erase = this.isAdmin ? { className: "danger" } : { disabled: true, title: "Only an admin can erase documents." };
      return [action("Restore", "restore"), action("Erase for good", "erase", erase)];
    }
    return [
      ["all", "to-review"].includes(status) && action("Accept proposals", "accept"),
      ["all", "automatic"].includes(status) && action("Withdraw", "withdraw", { title: "Withdraw automatic tags" }),
      action("Export", "export"),
      action("Move to bin", "bin"),
    ].filter(Boolean);
  }

  accept(keys) {
    const content = [
      paragraph("The proposed tags are stored as automatic, since nobody has read these documents, and the documents leave the review queue."),
      paragraph("Automatic tags never teach the model, and are exported as machine-made. You can withdraw them at any time."),
      element("p", { className: "faint" }, "Documents that are already tagged, or have no proposed tag, stay as they are."),
    ];
    const outcome = (documents) => `Accepted the proposals for ${documents} as automatic tags.`;
    this.confirm(`Accept the proposals for ${counted(keys.length, "document")}?`, content, { action: "Accept as automatic" }, () =>
      this.run("accept", keys, "Accepting the proposals for", outcome, (changed) => this.runWithdrawal(changed)),
    );
  }

  withdraw(keys) {
    const content = [paragraph("The documents that have automatic tags lose them, and go back to the review queue. Reviewed tags stay.")];
    this.confirm(`Withdraw the automatic tags of ${counted(keys.length, "document")}?`, content, { action: "Withdraw tags" }, () => this.runWithdrawal(keys));
  }

  runWithdrawal(keys) {
    this.run("withdraw", keys, "Withdrawing the tags of", (documents) => `Sent ${documents} back to the review queue.`);
  }

  bin(keys) {
    const move = () => this.run("bin", keys, "Binning", (documents) => `Moved ${documents} to the bin.`, (changed) => this.restore(changed));
    if (keys.length <= KEYS_A_REQUEST) return move();
    const content = [paragraph("They leave the queue, the exports and the model's examples, in every taxonomy, until you restore them.")];
    this.confirm(`Move ${counted(keys.length, "document")} to the bin?`, content, { action: "Move them" }, move);
  }

  restore(keys) {
    this.run("restore", keys, "Restoring", (documents) => `Restored ${documents}.`);
  }

  erase(keys) {
    const content = [
      paragraph("The text, the file, the reviews and the history are erased, in every taxonomy. This cannot be undone."),
      element("p", { className: "faint" }, "Models that were trained on them, backups and earlier exports stay as they are."),
    ];
    // In one request, since each ends by rewriting the search index.
    this.confirm(`Erase ${counted(keys.length, "document")} for good?`, content, { action: "Erase", danger: true }, () =>
      this.run("erase", keys, "Erasing", (documents) => `Erased ${documents}.`, null, keys.length),
    );
  }

  export(keys) {
    const format = menu("Format", Object.entries(this.formats), localStorage.getItem("export-format"), (name) => localStorage.setItem("export-format", name));
    const automatic = element("input", { type: "checkbox" });
    const content = [
      field("Format", format),
      element("label", { className: "bar" }, automatic, "Add automatic tags, marked as machine-made"),
      element("p", { className: "faint" }, "Otherwise only reviewed tags are exported. The settings for MARC and DSpace are on the Export page."),
    ];
    const submit = () => {
      const value = keysAsRuns(keys);
      if (value.length > LONGEST_SELECTION) throw new Error("This selection is too scattered for one export. Export it in parts.");
      const action = followedExport(format.value, this.taxonomy, automatic.checked, this.exported);
      const form = element("form", { method: "post", action, target: "_blank", hidden: true }, element("input", { name: "documents", value }));
      document.body.append(form);
      form.submit();
      form.remove();
    };
    openDialog(this.root, `Export ${counted(keys.length, "document")}`, content, { action: "Download", submit });
  }

  confirm(title, content, options, start) {
    const dialog = openDialog(this.root, title, content, { ...options, submit: () => (dialog.close(), void start()) });
    if (options.danger) dialog.querySelector(".danger + button").focus(); // so that Enter cancels
  }

  // Sends the keys in parts, and stops between two of them when it is asked to.
  async run(route, keys, title, outcome, undo = null, atOnce = KEYS_A_REQUEST) {
    const bar = element("progress", { className: "wide", ariaLabel: title, ...(keys.length > atOnce && { max: keys.length, value: 0 }) });
    const dialog = openDialog(this.root, `${title} ${counted(keys.length, "document")}`, [bar]);
    dialog.classList.add("working");
    if (keys.length > atOnce) dialog.querySelector("button").textContent = "Stop";
    let [changed, sent, failure] = [[], 0, ""];
    try {
      while (sent < keys.length && dialog.open) {
        const part = keys.slice(sent, sent + atOnce);
        const body = { documents: keysAsRuns(part) };
        changed = changed.concat(await request(`library/${route}`, { method: "POST", query: { taxonomy: this.taxonomy.name }, body }));
        bar.value = sent += part.length;
      }
    } catch (error) {
      failure = error.message;
    }
    dialog.close();
    const left = keys.length - changed.length;
    const rest = left && !failure ? ` ${left.toLocaleString("en")} ${left === 1 ? "was left as it was" : "were left as they were"}.` : "";
    const message = changed.length ? outcome(counted(changed.length, "document")) + rest : "Nothing was changed.";
    const reverse = undo && changed.length > 0 && (() => undo(changed));
    this.done({ message: failure && !changed.length ? "" : message, failure, undo: reverse, handled: keys.slice(0, sent) });
  }
}
