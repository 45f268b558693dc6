// The Export page's downloads.

const PURPOSES = [
  ["For people", "A row for each document, with its subjects, who gave them and when.", ["xlsx", "csv"]],
  ["For a catalogue", "Each subject says who assigned it. Imported records keep their other fields.", ["marc", "marcxml"]],
  ["For DSpace", "For batch metadata editing. Items keep the subjects that they were imported with.", ["dspace", "dspace-zip"]],
  ["For Annif", "A corpus to train or evaluate on, and the vocabulary that it uses.", ["annif", "annif-jsonl", "annif-vocabulary"]],
  ["For Tagger or a script", "Whole texts with their labels, which Upload reads back.", ["jsonl"]],
  ["For Label Studio", "Paste the config into a new project as a custom template, then import the tasks.", ["label-studio", "label-studio-config"]],
];

function drawDownloads(root, { taxonomy, formats, automatic }) {
  const notice = element("p", { className: "notice", role: "status" });
  const problem = element("p", { className: "problem", role: "alert" });
  const link = (name) => {
    const address = `/api/export/${name}?${new URLSearchParams({ taxonomy: taxonomy.name, automatic })}`;
    const made = element("a", { href: address, download: "" }, formats[name]);
    made.onclick = () => {
      made.href = followedExport(name, taxonomy, automatic, (report) => showExport(report, notice, problem));
      made.closest("section").append(notice, problem);
    };
    return made;
  };
  const section = ([title, about, names]) =>
    element("section", { ariaLabel: title }, element("p", {}, element("strong", {}, title), " ", element("span", { className: "faint" }, about)), element("div", { className: "bar" }, ...names.map(link)));
  root.replaceChildren(element("div", { className: "downloads" }, ...PURPOSES.map(section)));
}

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".root");
  const key = JSON.stringify(data);
  if (root.dataset.key === key) return;
  root.dataset.key = key;
  drawDownloads(root, data);
}
