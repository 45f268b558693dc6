// A taxonomy in the browser, with its labels in the reader's language.

const FOLDED_AT_ONCE = 1000;

const signsIn = (name) => name.replace(/[\p{L}\p{M}\p{N}\s]/gu, "");

class Concepts {
  constructor({ languages, merged, rows }) {
    Object.assign(this, { languages, merged: new Map(merged), byId: new Map(), roots: [] });
    for (const [id, ownLabel, parentIds, notation, labels, synonyms, notes, muted] of rows) {
      const parents = parentIds.map((each) => this.byId.get(each));
      const concept = { id, ownLabel, parents, notation, labels, synonyms, notes, muted, children: [], label: "", note: "", plain: null };
      this.byId.set(id, concept);
      for (const parent of parents) parent.children.push(concept);
      if (!parents.length) this.roots.push(concept);
    }
    this.translate(localStorage.getItem("language") ?? navigator.language);
    this.prepareSearch([...this.byId.values()]);
  }

  // Fetched once for each revision of a taxonomy, which is {pk, name, revision}.
  static load({ pk, name, revision }) {
    const loaded = (window.taggerConcepts ??= new Map());
    if (!(loaded.get(pk)?.revision >= revision)) {
      const concepts = request("concepts", { query: { taxonomy: name } }).then((reply) => new Concepts(reply));
      concepts.catch(() => loaded.delete(pk));
      loaded.set(pk, { revision, concepts });
    }
    return loaded.get(pk).concepts;
  }

  // A concept that has no label in the language keeps its own.
  translate(wanted) {
    const base = (code) => code.toLowerCase().split("-")[0];
    const exact = this.languages.find((code) => code.toLowerCase() === wanted.toLowerCase());
    this.language = exact ?? this.languages.find((code) => base(code) === base(wanted)) ?? "";
    for (const concept of this.byId.values()) {
      const { labels, notes } = concept;
      concept.label = (this.language && labels?.[this.language]) || concept.ownLabel;
      concept.note = notes ? notes[this.language] || notes[""] || notes.en || Object.values(notes)[0] : "";
    }
  }

  label(id) {
    return this.byId.get(id)?.label ?? id;
  }

  ancestors(ids) {
    const found = new Set([...ids].flatMap((id) => this.byId.get(id)?.parents ?? []));
    for (const concept of found) concept.parents.forEach((parent) => found.add(parent));
    return new Set([...found].map((concept) => concept.id));
  }

  mostSpecific(ids) {
    const above = this.ancestors(ids);
    return [...ids].filter((id) => !above.has(id));
  }

  // The concepts above this one, from a root down, by way of first parents.
  above(concept) {
    const [parent] = concept.parents;
    return parent ? [...this.above(parent), parent] : [];
  }

  trail(concept) {
    return this.above(concept).map((each) => each.label).join(" › ");
  }

  names({ id, ownLabel, labels, synonyms, notation }) {
    return [ownLabel, ...Object.values(labels ?? {}), ...(synonyms ?? []), notation, id.includes("://") ? "" : id];
  }

  // Folding drops signs, but C++ is no name of C.
  isNamed(concept, wanted) {
    return this.names(concept).some((name) => folded(name) === folded(wanted) && signsIn(name) === signsIn(wanted));
  }

  // Every folded name on a line of its own.
  searchable(concept) {
    return (concept.plain ??= `\n${this.names(concept).map(folded).join("\n")}\n`);
  }

  // In small steps, so that neither this nor the first search holds up a key.
  prepareSearch(waiting) {
    waiting.splice(-FOLDED_AT_ONCE).forEach((concept) => this.searchable(concept));
    if (waiting.length) setTimeout(() => this.prepareSearch(waiting));
  }

  // Every match: a whole name first, then a name that starts so, then a word that does, then the rest.
  search(query) {
    const words = typedParts(query);
    const wanted = words.join(" ");
    const forms = [`\n${wanted}\n`, `\n${wanted}`, ` ${wanted}`, ""];
    const ranks = forms.map(() => []);
    for (const concept of this.byId.values()) {
      const names = this.searchable(concept);
      if (words.every((word) => names.includes(word))) ranks[forms.findIndex((form) => names.includes(form))].push(concept);
    }
    ranks[0].sort((one, other) => this.isNamed(other, query) - this.isNamed(one, query));
    const found = [].concat(...ranks);
    // Folding drops signs, so the names that have them as they were typed come before all others.
    const typed = query.trim().toLowerCase();
    const literal = signsIn(query) ? found.filter((concept) => this.names(concept).some((name) => name.toLowerCase().includes(typed))) : [];
    return words.length ? [...new Set([...literal, ...found])] : literal;
  }
}
