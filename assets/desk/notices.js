// What a reviewer should know about the document on the desk.

function noticesOf(sheet) {
  const { document: { state }, problem, proposal, review, automatic, disputes, blind, stale } = sheet.data;
  const discard = () => {
    sheet.correction.clear();
    sheet.redraw();
  };
  const quiet = (label, action) => button(label, action, { className: "quiet" });
  const awaited = stale && !proposal && !review && state !== "failed";
  const made = ({ annotation, imported }) => (annotation ? "Annotated in Label Studio" : imported ? "Imported" : "Reviewed");
  const objection = ({ annotation, author, labels }) =>
    `${annotation ? `In Label Studio, ${author} chose` : "A later import differs. It has"}: ${sheet.named(labels)}.`;
  const notices = [
    sheet.message,
    sheet.holder && `${sheet.holder} has this document open too.`,
    state === "binned" && "This document is in the bin.",
    problem,
    blind && "A blind review: tag this document unaided. It checks the automatic tags.",
    awaited && `Suggestions are on their way. You can already tag by hand. ${sheet.desk.workerNews}`,
    review && `${made(review)} by ${review.author}, ${localTime(review.created)}.`,
    automatic && !review && "These tags were accepted unread. Saving makes them a review.",
    disputes.length > 0 && `${disputes.map(objection).join(" ")} Save to settle it.`,
    sheet.restored && "These are your own ticks, not yet saved.",
    sheet.draft.lost > 0 && `${counted(sheet.draft.lost, "concept")} that you had ticked left the taxonomy meanwhile.`,
    sheet.correction.get() && ["Your correction of the text is not saved.", quiet("Open", () => correctText(sheet)), quiet("Discard", discard)],
  ];
  return notices.filter(Boolean).map((notice) => element("p", { className: "notice" }, ...[notice].flat()));
}
