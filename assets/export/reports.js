// The browser saves a download itself, so the page asks the server how it ended.

const REPORT_DELAY = 400; // ms
const UNANSWERED_TRIES = 25;

// The address of a download. `show(report)` is called as it starts and when it has ended.
function followedExport(format, taxonomy, automatic, show) {
  const token = crypto.getRandomValues(new Uint32Array(3)).join("-");
  const follow = async () => {
    let report = { state: "running", summary: "Exporting…", notes: [] };
    show(report);
    for (let misses = 0; report.state === "running"; ) {
      await new Promise((wake) => setTimeout(wake, REPORT_DELAY));
      try {
        report = await request(`export-reports/${token}`);
      } catch (error) {
        if (++misses === UNANSWERED_TRIES) report = { state: "failed", summary: `The file may be incomplete. ${error.message}` };
      }
    }
    show(report);
  };
  follow();
  return `/api/export/${format}?${new URLSearchParams({ taxonomy: taxonomy.name, automatic, report: token })}`;
}

function showExport({ state, summary, notes }, notice, problem) {
  const failed = state === "failed";
  problem.textContent = failed ? summary : "";
  const lines = failed ? [] : [element("strong", {}, summary), ...notes.flatMap((note) => [element("br"), note])];
  notice.replaceChildren(...lines);
}
