"""Times the pages in Chromium on a large home, as Markdown table rows.

HOME is built by benchmarks.large_home if it does not exist, and gains some reviews. Each time runs
in the browser, from the key, click or navigation to the end of the frame that shows the result.
"""

import statistics
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import click
from label_studio_sdk import LabelStudio
from playwright.sync_api import Page

from benchmarks.large_home import build
from tagger.domain.accounts import OPERATOR, AccountRole
from tagger.formats.label_studio import labelling_config
from tagger.services.accounts import accounts
from tagger.services.documents import lookup
from tagger.services.exports.choices import tagged_keys
from tagger.services.exports.label_studio_tasks import label_studio_tasks
from tagger.services.home import Home
from tagger.services.label_studio.trees import new_tree_url
from tagger.services.taxonomy.taxonomies import find_taxonomy, load_taxonomy
from tagger.settings import DEFAULT_ENCODER, Settings
from tests.browser.steps import submit_account
from tests.support import servers
from tests.support.annotators import sign_in
from tests.support.browsers import chromium_page
from tests.support.label_studio import serving_label_studio
from tests.support.samples import PASSWORD

REPEATS, DOCUMENTS = 5, 20
READING_MS = 300  # between two documents or searches
PATIENCE_MS = 300_000

# `find` looks inside the page's component. `until` gives the time from the last input.
STOPWATCH = """
let started = 0;
for (const kind of ["keydown", "pointerdown"]) {
  addEventListener(kind, (event) => (started = event.timeStamp), true);
}
window.find = (selector) => [...document.querySelectorAll(".stBidiComponent, .stBidiComponent *")]
  .map((host) => host.shadowRoot?.querySelector(selector)).find(Boolean);
window.until = async (condition) => {
  const armed = performance.now();
  do await new Promise(requestAnimationFrame);
  while (!((started > armed || !started) && condition()));
  await scheduler.postTask(() => {});
  return performance.now() - started;
};
"""
DESK_IS_OPEN = "find('.tag') && find('[role=treeitem]')"
EDITOR_IS_OPEN = "document.querySelector('.taxonomy .ant-select-selection-item')"


def report(work: str, milliseconds: Iterable[float]) -> None:
    times = list(milliseconds)
    click.echo(f"| {work} | {len(times)} | {statistics.median(times):,.0f} | {max(times):,.0f} |")


def timed(page: Page, action: Callable[[], object], condition: str = "true") -> float:
    page.evaluate(f"void (window.timing = until(() => {condition}))")
    action()
    return float(page.evaluate("timing"))


def cold(signed_in: Page, address: str, condition: str) -> float:
    """In a browser that has nothing but the cookies."""
    browser = signed_in.context.browser
    assert browser
    with browser.new_context(viewport=signed_in.viewport_size) as context:
        context.add_cookies(signed_in.context.storage_state()["cookies"])  # type: ignore[arg-type]
        context.add_init_script(f"{STOPWATCH}; window.timing = until(() => {condition})")
        page = context.new_page()
        page.goto(address, wait_until="commit", timeout=PATIENCE_MS)
        return float(page.evaluate("timing"))


def time_opening(page: Page, url: str) -> None:
    def go(title: str) -> None:
        page.get_by_role("banner").get_by_role("link", name=title).click()

    def from_upload(reload: bool) -> float:
        page.goto(f"{url}/upload") if reload else go("Upload")
        page.get_by_text("In progress").wait_for()
        return timed(page, partial(go, "Review"), DESK_IS_OPEN)

    opened = partial(cold, page, f"{url}/review", DESK_IS_OPEN)
    report("Review, cold, first visit after the server's start", [opened()])
    report("Review, cold", (opened() for _ in range(REPEATS)))
    report("Review, from Upload, first in the tab", map(from_upload, [True] * REPEATS))
    report("Review, from Upload, again", map(from_upload, [False] * REPEATS))


def time_desk(page: Page) -> None:
    def press(key: str, condition: str = "true") -> float:
        return timed(page, partial(page.keyboard.press, key), condition)

    for order in ("oldest", "confident"):
        page.get_by_label("Order").select_option(order)
        editing, typing, saving = (list[float]() for _ in range(3))
        for _ in range(DOCUMENTS):
            page.wait_for_timeout(READING_MS)
            editing += map(press, ["ArrowDown", "ArrowUp", "b", "n", "u", "x", "a", "/"])
            typing += map(press, "kalo")
            editing.append(press("Enter"))
            page.evaluate("window.before = find('.sheet'), 0")
            saving.append(press("Enter", f"find('.sheet') !== before && {DESK_IS_OPEN}"))
        report(f"An editing key ({order})", editing)
        report(f"A letter in the concept search ({order})", typing)
        report(f"Save, to the next document ({order})", saving)


def time_library(page: Page, home: Home) -> None:
    shown = "find('.list:not([aria-busy]) a')"
    link = page.get_by_role("banner").get_by_role("link", name="Library")
    report("Library, from Review", [timed(page, link.click, shown)])
    box = page.get_by_label("Search titles")

    def search(words: str) -> float:
        box.fill(words[:-1])
        page.wait_for_timeout(3 * READING_MS)
        return timed(page, partial(page.keyboard.press, words[-1]), shown)

    texts = (lookup.find_document(home, f"d{number}") for number in range(DOCUMENTS))
    samples = [lookup.document_text(home, each).body.split() for each in texts]
    plain = [[word for word in words if word.isascii()] for words in samples]
    commonest = statistics.mode(word for words in plain for word in words)
    report("Library search, a word", (search(words[0]) for words in plain))
    report("Library search, three words", (search(" ".join(words[:3])) for words in plain))
    report("Library search, two letters", (search(words[0][:2]) for words in plain))
    report("Library search, the commonest word", (search(commonest) for _ in range(REPEATS)))


def time_label_studio(page: Page, home: Home, url: str) -> None:
    entry = find_taxonomy(home)
    task = next(label_studio_tasks(home, entry, tagged_keys(home, entry)))
    trees = {"in the config": "", "served by Tagger": new_tree_url(home, entry, url)}
    with tempfile.TemporaryDirectory() as folder, serving_label_studio(Path(folder)) as server:
        client = LabelStudio(base_url=server.url, api_key=servers.LABEL_STUDIO_KEY, timeout=300)
        sign_in(page, server.url)
        page.goto("about:blank")
        for number, (place, tree_url) in enumerate(trees.items(), 1):
            config = labelling_config(load_taxonomy(home, entry), tree_url)
            project = client.projects.create(title="Timing", label_config=config).id
            assert project
            client.projects.import_tasks(id=project, request=[task])  # type: ignore[list-item]
            address = f"{server.url}/projects/{project}/data?task={number}"
            times = (cold(page, address, EDITOR_IS_OPEN) for _ in range(3))
            report(f"Label Studio's editor, cold, with the tree {place}", times)


@click.command(help=__doc__)
@click.argument("folder", metavar="HOME", type=click.Path(resolve_path=True, path_type=Path))
@click.option("--busy", is_flag=True, help="Let the worker run, and encode the reviews meanwhile.")
@click.option("--label-studio", is_flag=True, help="Also time Label Studio's editor.")
def main(folder: Path, busy: bool, label_studio: bool) -> None:
    home = Home(Settings(folder)) if folder.exists() else build(folder)
    if not accounts.list_accounts(home, OPERATOR):
        accounts.add_user(home, OPERATOR, "desk", AccountRole.REVIEWER, PASSWORD)
    with_worker = partial(servers.serving, TAGGER_ENCODER=DEFAULT_ENCODER)
    click.echo("| Work | Runs | Median, ms | Slowest, ms |\n|---|---|---|---|")
    with chromium_page() as page:
        page.add_init_script(STOPWATCH)
        with (with_worker if busy else servers.serving_without_worker)(folder) as server:
            submit_account(page, f"{server.url}/login?next=/health", "desk")
            page.wait_for_url(f"{server.url}/health")
            time_opening(page, server.url)
            time_desk(page)
            time_library(page, home)
            if label_studio:
                time_label_studio(page, home, server.url)


if __name__ == "__main__":
    main()
