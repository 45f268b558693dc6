// Users' text only ever enters the page through here, as text nodes.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const button = (label, onclick, properties = {}) => element("button", { type: "button", onclick, ...properties }, label);
const field = (label, control) => element("label", { className: "field" }, element("span", {}, label), control);
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const localTime = (utc) => new Date(`${utc}Z`).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
const languageName = (code) => {
  try {
    return new Intl.DisplayNames("en", { type: "language" }).of(code);
  } catch {
    return code; // a record may give any text as its language
  }
};

// `options` are pairs of value and label.
function menu(label, options, value, onChange) {
  const items = options.map(([each, text]) => element("option", { value: each, selected: each === value }, text));
  return element("select", { ariaLabel: label, title: label, onchange: (event) => onChange(event.target.value) }, ...items);
}

// A modal dialog that removes itself when it closes. With `submit`, it is a form that stays open
// to show the error if `submit` throws.
function openDialog(holder, title, content, { action = "Save", submit = null, danger = false } = {}) {
  const problem = element("p", { className: "problem", role: "alert" });
  const confirm = submit && element("button", { className: danger ? "danger" : "primary" }, action);
  const buttons = element("div", { className: "buttons" }, confirm, button(submit ? "Cancel" : "Close", () => dialog.close()));
  buttons.lastChild.autofocus = !submit;
  const form = element("form", {}, element("h2", { dir: "auto" }, title), ...content, problem, buttons);
  const dialog = element("dialog", { ariaLabel: title, onclose: () => dialog.remove() }, form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (!confirm || confirm.ariaDisabled) return;
    confirm.ariaDisabled = true;
    try {
      await submit();
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    }
    confirm.ariaDisabled = null;
  };
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || danger) return;
    event.preventDefault();
    form.requestSubmit();
  };
  holder.append(dialog);
  dialog.showModal();
  return dialog;
}
