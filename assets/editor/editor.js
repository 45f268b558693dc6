// The Taxonomy page: the tree beside a pane with the chosen concept, the requests or the history.

const TAB_LABELS = { concept: "Concept", requests: "Requests", retired: "Retired", history: "History" };
const LOOK_FOR_CHANGES_MS = 10_000;

class Editor {
  constructor(root, data, askPage) {
    Object.assign(this, data, { root, tab: "concept", drawings: 0, memory: new Kept("concept", data.taxonomy.pk) });
    this.selected = this.memory.get();
    this.panes = { concept: () => this.conceptPane(), requests: requestsPane, retired: retiredPane, history: historyPane };
    this.summary = element("p", { className: "name" });
    this.outcome = element("p", { className: "outcome name", role: "status" });
    this.problem = element("p", { className: "problem", role: "alert" });
    this.tabs = element("div", { className: "tabs", role: "tablist", onkeydown: (event) => this.onTabKey(event) });
    this.tabs.append(...Object.keys(this.panes).map((name) => button(TAB_LABELS[name], () => this.openTab(name), { role: "tab", name })));
    this.pane = element("div", { className: "pane", role: "tabpanel", tabIndex: 0 });
    this.side = element("div", { className: "side" }, this.tabs, this.problem, this.pane);
    const ofPage = (label, wanted) => button(label, () => askPage(wanted));
    const add = button("Add a concept", () => addDialog(this, null), { className: "primary" });
    const removal = data.isDemo ? ofPage("Remove the demo", "demo") : ofPage("Rename or delete", "manage");
    const download = button("Download", () => downloadDialog(this));
    const actions = data.isAdmin ? [add, ofPage("Import", "import"), download, removal] : [download];
    this.head = element("div", { className: "bar head" }, this.summary, this.outcome, ...actions);
    this.element = element("div", { className: "editor" }, nothingHere("Loading the taxonomy…"));
    root.replaceChildren(this.element);
    this.refresh();
    const watch = setInterval(() => {
      if (!this.element.isConnected) clearInterval(watch);
      else if (!document.hidden && !root.querySelector("dialog")) this.refresh({ ifChanged: true });
    }, LOOK_FOR_CHANGES_MS);
  }

  get(path, query = {}) {
    return request(path, { query: { taxonomy: this.taxonomy.name, ...query } });
  }

  async post(path, body, query = {}) {
    try {
      return await request(path, { method: "POST", body, query: { taxonomy: this.taxonomy.name, ...query } });
    } catch (error) {
      if (error.status === 409) await this.refresh();
      throw error;
    }
  }

  // Resolves once it is stored, so that its dialog closes at once. `seen` is the revision shown.
  async edit(edit, seen) {
    this.edited(await this.post("concept-edits", edit, { seen }), { moved: edit.action !== "describe", show: edit.into });
  }

  // For a control in the pane, which has no dialog to show a failure in.
  async editAtOnce(edit, seen) {
    try {
      await this.edited(await this.post("concept-edits", edit, { seen }), { moved: edit.action !== "describe" });
    } catch (error) {
      await this.drawPane(); // so that the control shows what is stored
      this.complain(error);
    }
  }

  async edited({ concept, changes: [change] }, { stay = false, moved = true, show = concept } = {}) {
    this.outcome.textContent = this.outcome.title = change ? `${quoted(change.label)}: ${change.detail}` : "";
    this.remember(show);
    if (!stay) this.tab = "concept";
    this.pane.inert = true; // it shows the concept as it was
    await this.refresh();
    if (moved && this.selected === show) this.tree.bringIntoView(show);
    if (document.activeElement === document.body) this.tree.view.focus();
  }

  complain(error) {
    this.problem.textContent = error.message;
  }

  async refresh({ ifChanged = false } = {}) {
    try {
      const overview = await this.get("taxonomy");
      if (ifChanged && !this.failed && JSON.stringify(overview) === JSON.stringify(this.overview)) return;
      const concepts = await Concepts.load({ ...this.taxonomy, revision: overview.revision });
      if (overview.revision < this.overview?.revision) return;
      Object.assign(this, { overview, concepts, failed: false });
      if (this.tree) this.tree.follow(concepts);
      else this.plantTree();
      this.drawSummary();
      await this.drawPane();
    } catch (error) {
      this.failed = true;
      const again = button("Try again", () => this.refresh());
      if (!this.tree) this.element.replaceChildren(nothingHere(`The taxonomy could not be loaded. ${error.message}`, again));
      this.complain(error);
    }
    this.pane.inert = false;
  }

  plantTree() {
    const select = (id) => this.select(id);
    const figure = (id) => this.concepts.byId.get(id).muted && "never suggested";
    const hooks = { choose: select, moved: select, selected: (id) => id === this.selected, figure, translated: () => this.drawPane() };
    this.tree = new LivingTree(this.concepts, hooks);
    this.element.replaceChildren(this.head, this.tree.element, this.side);
    this.tree.bringIntoView(this.selected);
  }

  drawSummary() {
    const { counts, retired, open_requests: requests } = this.overview;
    const figures = [counted(counts.concepts, "concept"), counted(counts.roots, "root"), counted(counts.max_depth, "level")];
    this.summary.replaceChildren(element("strong", {}, usersText(this.taxonomy.name)), element("span", { className: "faint" }, ` · ${figures.join(", ")}`));
    for (const [name, number] of Object.entries({ requests, retired })) {
      const badge = element("span", { className: name === "requests" ? "badge open" : "badge" }, number.toLocaleString("en"));
      this.tabs.children.namedItem(name).replaceChildren(TAB_LABELS[name], number ? badge : "");
    }
  }

  async drawPane() {
    for (const tab of this.tabs.children) Object.assign(tab, { ariaSelected: tab.name === this.tab, tabIndex: tab.name === this.tab ? 0 : -1 });
    const turn = ++this.drawings;
    const subject = this.tab === "concept" ? `\n${this.selected}` : this.tab;
    const content = await this.panes[this.tab](this).catch((error) => nothingHere(error.message, button("Try again", () => this.refresh())));
    if (turn !== this.drawings) return;
    const hadFocus = this.pane.contains(this.root.getRootNode().activeElement);
    this.pane.replaceChildren(content);
    if (subject !== this.subject) this.pane.scrollTop = 0;
    if (hadFocus) this.pane.focus();
    Object.assign(this.pane, { ariaLabel: TAB_LABELS[this.tab], inert: false });
    this.problem.textContent = "";
    this.subject = subject;
  }

  async conceptPane() {
    if (this.selected !== null) return drawDetails(this, await this.get("concept", { id: this.selected }));
    return nothingHere(`Choose a concept in the tree to ${this.isAdmin ? "see and edit it" : "see its names, notes and history"}.`);
  }

  remember(id) {
    this.selected = id;
    this.memory.set(id);
  }

  select(id) {
    this.remember(id);
    this.tree.draw();
    this.openTab("concept");
  }

  // A retired concept is not in the tree, so it needs its `name` given.
  link(id, name, className = "link") {
    const go = () => {
      this.select(id);
      this.tree.bringIntoView(id);
    };
    return button(usersText(this.concepts.byId.get(id)?.label ?? name), go, { className });
  }

  openTab(name) {
    this.tab = name;
    if (name === "concept") this.drawPane();
    else this.refresh();
  }

  onTabKey(event) {
    const tabs = [...this.tabs.children];
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    const next = tabs.at((tabs.indexOf(event.target) + step) % tabs.length);
    next.focus();
    this.openTab(next.name);
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  const { revision, ...identity } = data.taxonomy;
  const key = JSON.stringify({ ...data, taxonomy: identity });
  if (root.dataset.key !== key) root.editor = new Editor(root, data, (wanted) => setTriggerValue("dialog", wanted));
  else if (revision > root.editor.overview?.revision) root.editor.refresh();
  root.dataset.key = key;
}
