// The desk's keys. Those typed while the next document loads are kept for it.

const COMMANDS = [
  { keys: ["Enter"], does: "Save, and go to the next document. Ctrl+Enter also works while typing.", run: (sheet, key, withControl) => saveByKey(sheet, withControl) },
  { keys: ["a"], does: "Accept the highlighted concept", run: (sheet) => answer(sheet, true) },
  { keys: ["x"], does: "Reject it", run: (sheet) => answer(sheet, false) },
  { keys: ["b"], does: "Take the broader concept instead", run: broader },
  { keys: ["n"], does: "Take the likeliest narrower one, or else show them all", run: narrower },
  { keys: ["/"], does: "Search. Enter then adds the highlighted match, and Esc leaves.", run: (sheet) => sheet.tree.search.select() },
  { keys: ["u"], does: "Undo, as does Ctrl+Z. With nothing to undo, go back a document.", run: undo },
  { keys: ["s"], does: "Skip this document", run: (sheet) => sheet.desk.queue && sheet.desk.skip() },
  { keys: ["ArrowDown", "ArrowUp"], shown: "↓ ↑", does: "Move in the list, and show the evidence", run: (sheet, key) => step(sheet, key === "ArrowUp" ? -1 : 1) },
  { keys: [..."123456789"], shown: "1–9", does: "Tick or untick that row. Space does so for the highlighted one.", run: (sheet, key) => toggleRow(sheet, key - 1) },
  { keys: ["0"], does: "Untick everything: no subject applies", run: (sheet) => sheet.change([]) },
  { keys: ["t"], does: "Go to the tree or back. There, → opens a branch and Enter takes a concept.", run: switchSide },
  { keys: ["j", "k"], shown: "j k", does: "Scroll the document down or up", run: (sheet, key) => sheet.viewer.scrollBy(key === "k" ? -1 : 1) },
  { keys: ["z"], does: "Zoom in on the pages, or out", run: (sheet) => sheet.viewer.zoom() },
  { keys: ["c"], does: "Write a note", run: (sheet) => sheet.note.focus() },
  { keys: ["m"], does: "Propose a missing concept", run: proposeConcept },
  { keys: ["e"], does: "Correct the title or the text", run: correctText },
  { keys: ["h"], does: "Show the history", run: (sheet) => sheet.history() },
  { keys: ["?"], does: "Show these keys", run: showKeys },
];
const DOUBLED_MS = 450;
const TEXT_BOXES = "input:not([type=checkbox]), textarea";
const REPEATING = ["ArrowDown", "ArrowUp", "j", "k"];

function showKeys({ element: holder }) {
  const row = ({ keys, shown = keys[0], does }) => [
    element("dt", {}, ...shown.split(" ").map((key) => element("kbd", {}, key))),
    element("dd", {}, does),
  ];
  openDialog(holder, "Keys", [element("dl", { className: "keys" }, ...COMMANDS.flatMap(row))]);
}

// On a layout such as Cyrillic or Arabic, a key counts as the Latin letter in its place.
function keyName({ key, code = "" }) {
  if (key.length > 1) return key;
  return (key > "\x7f" && /^(Key|Digit)/.test(code) ? code.at(-1) : key).toLowerCase();
}

// The key of the command that an event asks for, given the element that it is aimed at.
function commandKey(event, target) {
  const key = keyName(event);
  const typing = target.matches(TEXT_BOXES);
  if (event.altKey || event.isComposing) return null;
  if (event.ctrlKey || event.metaKey) return key === "Enter" ? key : key === "z" && !typing && !event.shiftKey ? "u" : null;
  if (typing || (key === "Enter" && target.matches("a, button, summary, select"))) return null;
  return key.startsWith("Arrow") && target.matches(".tree, .paper, .details, select") ? null : key;
}

class Keyboard {
  constructor(desk) {
    // It may have been an Enter that opened a single document.
    Object.assign(this, { desk, waiting: [], saved: desk.queue ? -Infinity : Date.now() });
    addEventListener("keydown", (event) => this.onKey(event), { capture: true, signal: desk.closed.signal });
    // Or Streamlit would take a letter typed here for one of its own shortcuts.
    desk.element.addEventListener("keydown", (event) => event.stopPropagation());
    // A clicked button that kept the focus would take the next Enter.
    desk.element.addEventListener("mousedown", (event) => event.target.closest("button:not(dialog *), a") && event.preventDefault());
  }

  onKey(event) {
    const [target] = event.composedPath();
    const { element: own, sheet, busy } = this.desk;
    if (!own.isConnected || !(own.contains(target) || !target.closest?.("input, [role=menu], [role=dialog]"))) return;
    if (!busy && own.querySelector("dialog[open]")) return;
    const key = commandKey(event, target);
    if (!sheet) return key === "u" ? this.desk.back() : key === "?" && showKeys(this.desk);
    const command = COMMANDS.find((each) => each.keys.includes(key));
    const withControl = event.ctrlKey || event.metaKey;
    const isText = !(withControl || event.altKey) && /^(.|Backspace|Escape|Enter|Arrow\w+)$/u.test(event.key);
    if (!command && !(busy && isText)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat && (busy || !REPEATING.includes(key))) return;
    // A doubled Enter must not save a document that nobody has seen.
    const doubled = !withControl && !sheet.touched && Date.now() - this.saved < DOUBLED_MS;
    if (busy) {
      if (this.waiting.length || event.key !== "Enter") this.waiting.push(event);
    } else if (key === "Enter" && doubled) {
      sheet.say("That Enter came too soon after the last one to count.");
    } else {
      if (key === "Enter") this.saved = Date.now();
      command.run(sheet, key, withControl);
    }
  }

  // Events that a script sends have no default effect, so that is played out here.
  replay(events) {
    const root = this.desk.element.getRootNode();
    for (const { key, code, ctrlKey, metaKey, shiftKey } of events) {
      const target = root.activeElement ?? this.desk.element;
      const options = { key, code, ctrlKey, metaKey, shiftKey, bubbles: true, composed: true, cancelable: true };
      if (!target.dispatchEvent(new KeyboardEvent("keydown", options))) continue;
      if (target.type === "checkbox" && key === " ") target.click();
      else if (key === "Escape") target.closest("dialog")?.close();
      else if (key === "Enter" && target.matches("dialog input")) target.form.requestSubmit();
      else if (!target.matches(TEXT_BOXES)) continue;
      else if (key === "Backspace") document.execCommand("delete");
      else if ([...key].length === 1) document.execCommand("insertText", false, key);
    }
  }
}
