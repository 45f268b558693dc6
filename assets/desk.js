// The review desk. A review is saved by its own HTTP request, so no Streamlit rerun can lose it.

const ALTERNATIVES = 4;

class Desk {
  constructor(concepts, data, finish) {
    Object.assign(this, { concepts, data, finish, replaces: data.review });
    this.confidences = new Map(data.suggestions.map((each) => [each.id, each.confidence]));
    // Edits are kept in the tab until they are saved, so that they outlast a reload.
    this.draftKey = JSON.stringify(["draft", data.taxonomy.pk, data.document.id, data.review]);
    const draft = JSON.parse(sessionStorage.getItem(this.draftKey));
    const proposed = data.suggestions.filter((each) => each.selected).map((each) => each.id);
    const usable = (id) => concepts.byId.has(id) || Object.hasOwn(data.retired, id);
    this.chosen = new Set(this.mostSpecific((draft ?? data.labels ?? proposed).filter(usable)));
    this.implied = concepts.ancestors(this.chosen);
    const likely = data.suggestions.filter((each) => each.confidence >= WORTH_SHOWING).map((each) => each.id);
    const unticked = likely.filter((id) => usable(id) && !this.has(id));
    this.listed = new Set([...this.chosen, ...this.mostSpecific(unticked).slice(0, ALTERNATIVES)]);

    this.tree = new Tree(concepts, this);
    this.list = element("div", { className: "tags", role: "group", ariaLabel: "Tags" });
    this.problem = element("p", { className: "problem", role: "alert" });
    this.saveButton = element("button", { className: "primary", onclick: () => this.save() });
    const skip = element("button", { onclick: () => finish("skipped") }, data.fromQueue ? "Skip" : "Cancel");
    const notices = data.notices.map((notice) => element("p", { className: "notice" }, notice));
    const footer = element("footer", {}, this.saveButton, skip, element("span", { className: "trail" }, "Ctrl+Enter saves"));
    const side = element("section", {}, ...notices, this.list, this.tree.element, this.problem, footer);
    this.element = element("div", { className: "desk" }, documentViewer(data.document), side);
    this.element.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) this.save();
    };
    this.drawTags();
  }

  mostSpecific(ids) {
    const above = this.concepts.ancestors(ids);
    return ids.filter((id) => !above.has(id));
  }

  has(id) {
    return this.chosen.has(id) || this.implied.has(id);
  }

  confidence(id) {
    return this.confidences.get(id);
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
      row.firstChild.checked = this.has(id);
    });
    const next = this.data.fromQueue ? " and next" : "";
    this.saveButton.textContent = this.chosen.size ? `Save${next}` : "Save: no subject applies";
  }

  tagRow(id) {
    const concept = this.concepts.byId.get(id);
    const label = concept?.label ?? `${this.data.retired[id]} (retired)`;
    const trail = concept ? this.concepts.trail(concept) : "";
    const confidence = this.confidence(id);
    return element(
      "label",
      { title: [trail, label, concept?.note].filter(Boolean).join("\n") },
      element("input", { type: "checkbox", ariaLabel: label, onchange: () => this.toggle(id) }),
      element("span", { className: "label", dir: "auto" }, label),
      element("span", { className: "trail" }, trail),
      confidence !== undefined && element("progress", { value: confidence, ariaHidden: true }),
      confidence !== undefined && element("span", { className: "figure" }, percent(confidence)),
    );
  }

  async save() {
    if (this.saveButton.disabled) return;
    this.saveButton.disabled = true;
    const { document: { id }, taxonomy, proposal } = this.data;
    const address = (end) =>
      `/api/documents/${encodeURIComponent(id)}${end}?taxonomy=${encodeURIComponent(taxonomy.name)}`;
    try {
      const reply = await fetch(address("/tags"), {
        method: "PUT",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ tags: [...this.chosen], proposal, replaces: this.replaces }),
      });
      if (reply.ok) {
        sessionStorage.removeItem(this.draftKey);
        this.finish("saved");
        return;
      }
      let advice = reply.status === 401 ? "Reload the page to sign in; your ticks are kept." : (await reply.json()).detail;
      if (reply.status === 409) {
        const theirs = await (await fetch(address(""))).json();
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
  // A newer proposal never moves the ticks of a document that is already on the desk.
  const key = JSON.stringify([data.taxonomy, data.document.id, data.turn, data.proposal > 0]);
  if (root.dataset.key === key) return;
  root.dataset.key = key;
  Concepts.load(data.taxonomy).then(
    (concepts) => {
      if (root.dataset.key !== key) return;
      const desk = new Desk(concepts, data, (how) => root.finish(how));
      root.replaceChildren(desk.element);
      desk.tree.reveal(desk.chosen);
      desk.tree.view.focus({ preventScroll: true });
    },
    (error) => root.replaceChildren(`The taxonomy could not be loaded: ${error.message}`),
  );
}
