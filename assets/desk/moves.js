// What the keys do to a sheet.

function step(sheet, by) {
  const { listed } = sheet.draft;
  if (listed.length) sheet.goTo(listed[Math.max(0, Math.min(listed.length - 1, listed.indexOf(sheet.cursor) + by))]);
}

function switchSide(sheet) {
  if (sheet.inTree) return sheet.draft.listed.length && step(sheet, 0);
  if (sheet.cursor) sheet.tree.reveal([sheet.cursor]);
  sheet.tree.view.focus();
}

function toggleRow(sheet, index) {
  const id = sheet.draft.listed[index];
  if (id === undefined) return;
  sheet.toggle(id);
  sheet.goTo(id);
}

function answer(sheet, accepted) {
  if (!sheet.cursor) return;
  if (sheet.draft.has(sheet.cursor) !== accepted) sheet.toggle(sheet.cursor);
  if (!sheet.inTree) step(sheet, 1);
}

function swapFor(sheet, id, remaining) {
  sheet.draft.swap(sheet.cursor, id, remaining);
  sheet.drawTicks();
  sheet.goTo(id);
}

function broader(sheet) {
  const id = sheet.cursor;
  const parent = (sheet.inTree && sheet.tree.rows[sheet.tree.active]?.parent?.concept) || sheet.concepts.byId.get(id)?.parents[0];
  if (!parent) return;
  sheet.cameFrom.set(parent.id, id);
  swapFor(sheet, parent.id, sheet.draft.without(id));
}

function narrower(sheet) {
  const children = sheet.concepts.byId.get(sheet.cursor)?.children.map((each) => each.id) ?? [];
  if (!children.length) return;
  // Suggestions come with the most confident first.
  const likely = [...sheet.suggestions.values()].find((each) => each.confidence >= WORTH_SHOWING && children.includes(each.id));
  const child = sheet.cameFrom.get(sheet.cursor) ?? (children.length === 1 ? children[0] : likely?.id);
  if (child) {
    swapFor(sheet, child, sheet.draft.chosen.filter((id) => id !== sheet.cursor));
  } else {
    sheet.tree.reveal([children[0]]);
    sheet.tree.view.focus();
    sheet.point(children[0]);
    sheet.browsing = true;
  }
}

function undo(sheet) {
  const { draft } = sheet;
  const [before, row] = [draft.chosen, draft.listed.indexOf(sheet.cursor)];
  if (!draft.undo()) return sheet.desk.back();
  sheet.drawTicks();
  const changed = draft.listed.find((id) => draft.chosen.includes(id) !== before.includes(id));
  sheet.goTo(changed ?? draft.listed[Math.min(row, draft.listed.length - 1)] ?? null);
}

// Enter on a concept that the reviewer has just looked up takes it, and the next one saves.
function saveByKey(sheet, forced) {
  const lookedUp = (sheet.tree.searching || (sheet.inTree && sheet.browsing)) && sheet.tree.current?.id;
  if (lookedUp && !sheet.draft.has(lookedUp) && (sheet.inTree || sheet.tree.search.matches(":focus"))) {
    // Ctrl+Enter in the tree saves only what is ticked.
    if (!(forced && sheet.inTree)) sheet.add(lookedUp);
    if (!forced) return;
  }
  // An empty list that nobody proposed or chose is too easily saved by habit.
  const { proposal, review } = sheet.data;
  if (proposal || review || sheet.draft.steps.length) sheet.desk.save();
  else sheet.problem.replaceChildren("Nothing is ticked. If no subject applies, press 0 and then Enter.");
}
