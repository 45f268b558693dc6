// Chooses light or dark for this browser. Streamlit remembers the choice under the address that
// the tab was loaded at, so its own menu would hold for one page only. sign_in.html reads it too.

const themeKey = (path) => `stActiveTheme-${path}-v2`;

export default function ({ parentElement, data: paths }) {
  const chosen = JSON.parse(localStorage.getItem(themeKey("/"))) ?? "System";
  const choose = (theme) => {
    for (const path of paths) localStorage.setItem(themeKey(path), JSON.stringify(theme));
    location.reload();
  };
  const choices = [["System", "As the system"], ["Light", "Light"], ["Dark", "Dark"]].map(([theme, label]) =>
    button(label, () => choose(theme), { ariaPressed: String(theme === chosen), className: theme === chosen ? "primary" : "" }));
  parentElement.querySelector(".root").replaceChildren(
    element("fieldset", { className: "buttons" }, element("legend", {}, "Appearance in this browser"), ...choices));
}
