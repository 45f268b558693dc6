// The tree beside the list, with the number of documents in each branch.

class Branches {
  // The hooks are `change(filters)`, and `loaded(concepts)`, which also follows a change of language.
  constructor(taxonomy, view, hooks) {
    Object.assign(this, { view, hooks, counts: null, tree: null });
    const onchange = (event) => hooks.change({ proposed: event.target.checked });
    this.proposed = element("input", { type: "checkbox", checked: view.proposed, onchange });
    const title = "Reviewed and automatic tags always count. A document counts once in a branch.";
    const option = element("label", { className: "bar", title }, this.proposed, "Count proposed tags too");
    const waiting = element("p", { className: "browser faint" }, "Loading the taxonomy…");
    this.element = element("section", { className: "branches", ariaLabel: "Browse by subject" }, waiting, option);
    Concepts.load(taxonomy).then(
      (concepts) => waiting.replaceWith(this.plant(concepts)),
      (error) => waiting.replaceChildren(element("span", { className: "problem" }, `The taxonomy could not be loaded. ${error.message}`)),
    );
  }

  plant(concepts) {
    this.tree = new Tree(concepts, {
      choose: (id) => this.hooks.change({ branch: id === this.view.branch ? null : id }),
      found: (id) => this.hooks.change({ branch: id }),
      selected: (id) => id === this.view.branch,
      figure: (id) => this.counts && (Object.hasOwn(this.counts, id) ? this.counts[id] : 0).toLocaleString("en"),
      translated: () => this.hooks.loaded(concepts),
    });
    this.tree.search.placeholder = "Search concepts";
    if (this.view.branch !== null) requestAnimationFrame(() => this.tree.reveal([this.view.branch]));
    this.hooks.loaded(concepts);
    return this.tree.element;
  }

  // Without counts, the old ones are dimmed until the new ones come.
  draw(counts) {
    if (counts) this.counts = counts;
    this.element.classList.toggle("counting", !counts);
    this.tree?.draw();
  }
}
