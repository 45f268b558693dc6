// This tab's place in the review queue: its order and filters, and what it has skipped.

const ORDERS = [["oldest", "Oldest first"], ["confident", "Most confident first"]];
const EASY_FIRST = "Easy documents teach the model least, and make the admin's quality figures look better than they are.";
const UNFILTERED = { branch: null, batch: null, language: null };

class Queue {
  constructor(desk) {
    this.desk = desk;
    this.kept = new Kept("queue", desk.user, desk.taxonomy.pk);
    this.state = { order: "oldest", ...UNFILTERED, skipped: [], left: [], held: null, ...this.kept.get() };
    if (!ORDERS.some(([order]) => order === this.state.order)) this.state.order = "oldest";
    this.facets = { batches: [], languages: [] };
    this.element = element("div", { className: "bar choices" });
    this.draw();
    this.loadFacets();
  }

  async loadFacets() {
    this.facets = await request("facets").catch(() => this.facets);
    this.draw();
  }

  get isFiltered() {
    return Object.keys(UNFILTERED).some((name) => this.state[name] !== null);
  }

  // Once for each visit to the page.
  takeWarning() {
    return this.state.order === "confident" && !this.warned && (this.warned = EASY_FIRST);
  }

  set(changes) {
    this.kept.set(Object.assign(this.state, changes));
  }

  // The id of the next document, which is then this desk's alone; or null.
  async next() {
    const body = { ...this.state, desk: deskToken };
    const { id } = await request("queue/next", { method: "POST", query: { taxonomy: this.desk.taxonomy.name }, body });
    return id;
  }

  choose(changes) {
    this.set(changes);
    this.draw();
    this.desk.run(() => {
      this.set({ held: null });
      return this.desk.open(null);
    });
  }

  draw() {
    const { branch, batch, language } = this.state;
    const batches = this.facets.batches.map(({ pk, name, created }) => [String(pk), `${name} · ${localTime(created)}`]);
    const languages = this.facets.languages.map((code) => [code, languageName(code)]);
    const name = branch === null ? "All branches" : this.desk.concepts?.label(branch) ?? branch;
    this.element.replaceChildren(
      menu("Order", ORDERS, this.state.order, (order) => this.choose({ order })),
      button(name, () => this.pickBranch(), { className: "label menu", title: "Filter by branch", dir: "auto" }),
      menu("Batch", [["", "All batches"], ...batches], String(batch ?? ""), (pk) => this.choose({ batch: Number(pk) || null })),
      menu("Document language", [["", "All languages"], ...languages], language ?? "", (code) => this.choose({ language: code || null })),
    );
  }

  pickBranch() {
    const { concepts, element: holder } = this.desk;
    const choose = (branch) => {
      dialog.close();
      this.choose({ branch });
    };
    const tree = new Tree(concepts, { choose, selected: (id) => id === this.state.branch });
    const hint = element("p", { className: "faint" }, "Only documents with a proposed tag in the branch are shown.");
    const dialog = openDialog(holder, "Review one branch", [hint, tree.element]);
    dialog.querySelector(".buttons").prepend(button("All branches", () => choose(null)));
    tree.reveal([this.state.branch]);
    tree.search.focus();
  }

  // Why the desk is empty, and what can be done about it.
  emptyState({ to_review, pending, unread }, news) {
    const { skipped } = this.state;
    const said = (heading, ...more) => [element("h2", {}, heading), ...more];
    const faint = (text) => element("p", { className: "faint" }, text);
    if (to_review && skipped.length) {
      return said(`You skipped ${counted(Math.min(skipped.length, to_review), "document")}`, button("Go through them again", () => this.choose({ skipped: [] })));
    }
    if (to_review && this.isFiltered) {
      return said("Nothing is waiting under these filters", button("Clear the filters", () => this.choose(UNFILTERED)));
    }
    if (pending) return said("Documents are on their way", faint(`${counted(unread, "file")} to read, ${pending.toLocaleString("en")} to tag. ${news}`));
    if (to_review) return said("The rest is being reviewed", faint(`${counted(to_review, "document")} open at other desks.`));
    return said("Nothing is waiting for review", button("Upload documents", () => this.desk.leave("upload"), { className: "primary" }));
  }
}
