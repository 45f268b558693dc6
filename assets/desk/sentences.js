// The sentences that a model weighed most, with each word shaded by its weight.

function weightedSentences(sentences) {
  if (!sentences.length) return [];
  const most = Math.max(...sentences.flatMap((each) => each.pieces.map(([, weight]) => weight)));
  const piece = ([text, weight]) => {
    if (!weight) return text;
    const mark = element("mark", {}, text);
    mark.style.setProperty("--weight", weight / most);
    return mark;
  };
  const row = ({ weight, pieces }) =>
    element(
      "div",
      { className: "sentence" },
      element("span", { className: "figure", title: "This sentence's share of the attention" }, percent(weight)),
      element("p", { dir: "auto" }, ...pieces.map(piece)),
    );
  return [element("h3", {}, "Sentences and words that weighed most"), ...sentences.map(row)];
}
