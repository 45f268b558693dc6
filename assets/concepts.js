// A taxonomy in the browser.

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const percent = (confidence) => `${Math.round(100 * confidence)}%`;

class Concepts {
  constructor(rows) {
    this.byId = new Map();
    this.roots = [];
    for (const [id, label, parents, names, note] of rows) {
      const concept = { id, label, names, note, children: [], parents: parents.map((p) => this.byId.get(p)) };
      this.byId.set(id, concept);
      for (const parent of concept.parents) parent.children.push(concept);
      if (!parents.length) this.roots.push(concept);
    }
  }

  // Fetched once for each revision of a taxonomy.
  static load(taxonomy) {
    const loaded = (window.taggerConcepts ??= new Map());
    const key = JSON.stringify(taxonomy);
    if (!loaded.has(key)) {
      const request = fetch(`/api/concepts?taxonomy=${encodeURIComponent(taxonomy.name)}`).then(async (reply) => {
        if (!reply.ok) throw new Error((await reply.json()).detail);
        return new Concepts(await reply.json());
      });
      request.catch(() => loaded.delete(key));
      loaded.set(key, request);
    }
    return loaded.get(key);
  }

  ancestors(ids) {
    const found = new Set([...ids].flatMap((id) => this.byId.get(id)?.parents ?? []));
    for (const concept of found) concept.parents.forEach((parent) => found.add(parent));
    return new Set([...found].map((concept) => concept.id));
  }

  // The concepts above this one, from a root down, by way of first parents.
  above(concept) {
    const [parent] = concept.parents;
    return parent ? [...this.above(parent), parent] : [];
  }

  trail(concept) {
    return this.above(concept).map((each) => each.label).join(" › ");
  }

  // Every match: the exact label first, then labels that start so, then the rest.
  search(query) {
    const wanted = folded(query.trim());
    const words = wanted.split(/\s+/);
    const ranks = [[], [], [], []];
    for (const concept of this.byId.values()) {
      const label = (concept.plainLabel ??= folded(concept.label));
      const id = concept.id.includes("://") ? "" : concept.id;
      const all = (concept.plainNames ??= folded([concept.label, ...concept.names, id].join("\n")));
      if (!words.every((word) => all.includes(word))) continue;
      ranks[[label === wanted, label.startsWith(wanted), label.includes(wanted), true].indexOf(true)].push(concept);
    }
    return ranks.flat();
  }
}
