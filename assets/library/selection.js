// The selected documents, by key. It spans pages, and holds just what matched when it was made.

// As the routes take them: "3 7-12".
function keysAsRuns(keys) {
  const runs = [];
  for (const key of Float64Array.from(keys).sort()) {
    if (runs.at(-1)?.[1] === key - 1) runs.at(-1)[1] = key;
    else runs.push([key, key]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(" ");
}

class SelectedKeys extends Set {
  static fromRuns(written) {
    const selected = new SelectedKeys();
    for (const run of written.match(/\S+/g) ?? []) {
      const [first, last = first] = run.split("-").map(Number);
      for (let key = first; key <= last; key++) selected.add(key);
    }
    return selected;
  }

  mark(keys, on) {
    for (const key of keys) on ? this.add(key) : this.delete(key);
  }
}
