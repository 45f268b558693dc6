// The review desk. A review is saved by its own HTTP request, so no Streamlit rerun can lose it.

const ALTERNATIVES = 4;
const WORTH_SHOWING = 0.05;
const RESCORING_MS = 2000;
const POLL_MS = 150;

class Desk {
  constructor(concepts, data, finish) {
    Object.assign(this, { concepts, data, finish, replaces: data.review, listed: new Set() });
    // Edits are kept in the tab until they are saved, so that they outlast a reload.
    this.draftKey = JSON.stringify(["draft", data.taxonomy.pk, data.document.id, data.review]);
    this.restored = this.draftKey in sessionStorage;
    this.notices = element("div", { className: "notices" });
    this.sentences = element("div", { className: "evidence" });
    this.list = element("div", { className: "tags", role: "group", ariaLabel: "Tags" });
    this.problem = element("p", { className: "problem", role: "alert" });
    this.saveButton = element("button", { className: "primary", onclick: () => this.save() });
    this.viewer = new Viewer(data.document);
    this.show(data);

    this.tree = new Tree(concepts, {
      checked: (id) => this.has(id),
      choose: (id) => this.toggle(id),
      found: (id) => this.has(id) || this.toggle(id),
      figure: (id) => this.confidence(id) >= WORTH_SHOWING && percent(this.confidence(id)),
    });
    this.tree.view.addEventListener("keydown", (event) => event.key === "?" && this.explain(this.tree.current.id));
    const leave = element("button", { onclick: () => this.leave() }, data.fromQueue ? "Skip" : "Cancel");
    const footer = element("footer", {}, this.saveButton, leave, element("span", { className: "trail" }, "Ctrl+Enter saves"));
    const side = element("section", {}, this.notices, this.list, this.tree.element, this.problem, footer);
    this.viewer.element.append(this.sentences);
    this.element = element("div", { className: "desk" }, this.viewer.element, side);
    this.element.onkeydown = (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault(); // or it would also follow a focused link
      if (!event.repeat) this.save();
    };
    // A press counts before it ticks anything. Ctrl may still be held from the last save.
    for (const ticks of [this.list, this.tree.view]) {
      ticks.addEventListener("pointerdown", () => (this.touched = true));
      ticks.addEventListener("keydown", (event) => (this.touched ||= !(event.ctrlKey || event.metaKey || event.key === "/")));
    }
  }

  address(end = "") {
    const { document: { id }, taxonomy } = this.data;
    return `/api/documents/${encodeURIComponent(id)}${end}?taxonomy=${encodeURIComponent(taxonomy.name)}`;
  }

  // The reviewer's own ticks win over a stored review, and that over the proposal.
  show({ proposal, suggestions, sentences, notices }) {
    this.sentences.replaceChildren(...weightedSentences(sentences));
    this.proposal = proposal;
    this.suggestions = new Map(suggestions.map((each) => [each.id, each]));
    const usable = (id) => this.concepts.byId.has(id) || Object.hasOwn(this.data.retired, id);
    const ids = (wanted) => suggestions.filter(wanted).map((each) => each.id).filter(usable);
    const draft = JSON.parse(sessionStorage.getItem(this.draftKey));
    const ticked = draft ?? this.data.labels ?? ids((each) => each.selected);
    this.chosen = new Set(this.mostSpecific(ticked.filter(usable)));
    this.implied = this.concepts.ancestors(this.chosen);
    const unticked = ids((each) => each.confidence >= WORTH_SHOWING && !this.has(each.id));
    this.listed = new Set([...this.listed, ...this.chosen, ...this.mostSpecific(unticked).slice(0, ALTERNATIVES)]);
    const all = this.restored ? [...notices, "These are your own ticks, not yet saved."] : notices;
    this.notices.replaceChildren(...all.map((notice) => element("p", { className: "notice" }, notice)));
    this.list.replaceChildren();
    this.explained = null;
    this.drawTags();
  }

  // A first proposal is taken in at any time, and it disturbs neither a search nor the reviewer's ticks.
  receive(data) {
    if (this.proposal || !data.proposal) return;
    this.show(data);
    if (this.tree.searching || this.draftKey in sessionStorage) this.tree.draw();
    else this.tree.reveal(this.chosen);
  }

  // The last save has this document scored again, which often ends after it has appeared.
  async followRescoring() {
    const deadline = Date.now() + RESCORING_MS;
    const mayChange = () =>
      this.element.isConnected && !this.touched && !(this.draftKey in sessionStorage) && Date.now() <= deadline;
    while (!this.data.review && mayChange()) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      const newest = await fetch(this.address()).then((reply) => reply.json()).catch(() => null);
      if (newest?.proposal > this.proposal && mayChange()) this.replaceProposal(newest);
    }
  }

  // Rows under the pointer keep their places, as a click may be on its way, but a first proposal opens the tree.
  replaceProposal({ proposal, tags, sentences }) {
    const pointedAt = this.proposal && (this.list.matches(":hover") || this.tree.view.matches(":hover"));
    if (!pointedAt) this.listed.clear();
    this.show({ proposal, suggestions: tags, sentences, notices: this.data.notices });
    if (pointedAt || this.tree.searching) this.tree.draw();
    else this.tree.reveal(this.chosen);
  }

  leave() {
    if (!this.data.fromQueue) sessionStorage.removeItem(this.draftKey);
    this.finish("skipped");
  }

  mostSpecific(ids) {
    const above = this.concepts.ancestors(ids);
    return ids.filter((id) => !above.has(id));
  }

  has(id) {
    return this.chosen.has(id) || this.implied.has(id);
  }

  confidence(id) {
    return this.suggestions.get(id)?.confidence;
  }

  // Ticking implies the ancestors. Unticking also drops what is ticked below.
  toggle(id) {
    if (this.has(id)) {
      const remains = (other) => other !== id && !this.concepts.ancestors([other]).has(id);
      this.chosen = new Set([...this.chosen].filter(remains));
    } else {
      this.chosen.add(id);
      this.listed.add(id);
    }
    this.implied = this.concepts.ancestors(this.chosen);
    sessionStorage.setItem(this.draftKey, JSON.stringify([...this.chosen]));
    this.drawTags();
    this.tree.draw();
  }

  drawTags() {
    // Rows are only ever added, so that none moves under the pointer or loses the focus.
    [...this.listed].forEach((id, index) => {
      const row = this.list.children[index] ?? this.list.appendChild(this.tagRow(id));
      row.querySelector("input").checked = this.has(id);
    });
    const next = this.data.fromQueue ? " and next" : "";
    this.saveButton.textContent = this.chosen.size ? `Save${next}` : "Save: no subject applies";
  }

  tagRow(id) {
    const concept = this.concepts.byId.get(id);
    const label = concept?.label ?? `${this.data.retired[id]} (retired)`;
    const trail = concept ? this.concepts.trail(concept) : "";
    const confidence = this.confidence(id);
    const tick = element(
      "label",
      { title: [trail, label, concept?.note].filter(Boolean).join("\n") },
      element("input", { type: "checkbox", ariaLabel: label, onchange: () => this.toggle(id) }),
      element("span", { className: "label", dir: "auto" }, label),
      element("span", { className: "trail" }, trail),
      confidence !== undefined && element("progress", { value: confidence, ariaHidden: true }),
      confidence !== undefined && element("span", { className: "figure" }, percent(confidence)),
    );
    const why =
      this.suggestions.get(id)?.evidence &&
      element("button", { className: "why", ariaLabel: `Why? ${label}`, ariaExpanded: false, onclick: () => this.explain(id) }, "Why?");
    return element("div", { className: "tag" }, tick, why);
  }

  // Opens or closes a suggestion's evidence. One is open at a time, to leave room for the tree.
  explain(id) {
    const evidence = this.suggestions.get(id)?.evidence;
    if (!evidence) return;
    this.touched = true;
    this.listed.add(id);
    this.drawTags();
    const row = this.list.children[[...this.listed].indexOf(id)];
    this.explained?.querySelector(".reasons").remove();
    this.explained?.querySelector(".why").setAttribute("aria-expanded", false);
    this.explained = row === this.explained ? null : row;
    if (!this.explained) return;
    row.querySelector(".why").ariaExpanded = true;
    row.append(whyPanel(evidence, this.viewer, this.data.taxonomy));
    row.scrollIntoView({ block: "nearest" });
    this.tree.moveTo(this.tree.active); // the tree has just shrunk
  }

  async save() {
    if (this.saveButton.disabled) return;
    this.saveButton.disabled = true;
    this.touched = true;
    try {
      const reply = await fetch(this.address("/tags"), {
        method: "PUT",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ tags: [...this.chosen], proposal: this.proposal, replaces: this.replaces }),
      });
      if (reply.ok) {
        sessionStorage.removeItem(this.draftKey);
        this.finish("saved");
        return;
      }
      let advice = reply.status === 401 ? "Reload the page to sign in; your ticks are kept." : (await reply.json()).detail;
      if (reply.status === 409) {
        const theirs = await (await fetch(this.address())).json();
        const labels = theirs.labels.map((each) => this.concepts.byId.get(each)?.label ?? each);
        this.replaces = theirs.review;
        advice += ` It has: ${labels.join("; ") || "no subject"}. Save again to replace it with yours.`;
      }
      this.problem.textContent = `Not saved. ${advice}`;
    } catch {
      this.problem.textContent = "Not saved: the server did not answer. Your ticks are kept, so try again.";
    }
    this.saveButton.disabled = false;
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  root.finish = (how) => setTriggerValue("finished", { id: data.document.id, how });
  // The text of a file that was opened before it had been read makes a new desk.
  const key = JSON.stringify([data.taxonomy, data.document.id, data.turn, data.fromQueue, data.document.text !== ""]);
  root.dataset.wanted = key;
  Concepts.load(data.taxonomy).then(
    (concepts) => {
      if (root.dataset.wanted !== key) return;
      if (root.dataset.shown === key) return root.desk.receive(data);
      root.dataset.shown = key;
      const desk = (root.desk = new Desk(concepts, data, (how) => root.finish(how)));
      root.replaceChildren(desk.element);
      desk.tree.reveal(desk.chosen);
      desk.tree.view.focus({ preventScroll: true });
      desk.followRescoring();
    },
    (error) => root.replaceChildren(`The taxonomy could not be loaded: ${error.message}`),
  );
}
