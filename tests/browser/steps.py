import re
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe

from tagger.domain.accounts import OPERATOR, AccountRole
from tagger.services.accounts import accounts
from tests.support.samples import PASSWORD
from tests.support.servers import serving_without_worker


def submit_account(page, address, name):
    page.goto(address)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button").click()


@contextmanager
def at_the_desk(page, home, path="/review", role=AccountRole.REVIEWER):
    """Signs in as "desk". No worker runs, so the only proposals are the test's own."""
    accounts.add_user(home, OPERATOR, "desk", role, PASSWORD)
    with serving_without_worker(home.folder) as server:
        submit_account(page, server.url + path, "desk")
        yield server
        assert "Traceback" not in server.log.read_text()


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def row(page, text):
    """Of one of the lists that Streamlit draws."""
    return page.locator("[class*=st-key-rows-] > *", has_text=text).first


def open_page(page, title):
    page.get_by_role("banner").get_by_role("link", name=re.compile(f"{title}$")).click()
    page.get_by_role("heading", name=title, exact=True).wait_for()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def concept(page, label):
    """A row's name also holds its notation and figure, so its title tells it from longer ones."""
    return page.get_by_role("treeitem", name=label).and_(page.get_by_title(label, exact=True))


def tag(page, label):
    return page.get_by_role("group", name="Tags").get_by_role("checkbox", name=label, exact=True)


def paper(page):
    return page.get_by_role("document", name="Document")


def accessibility_faults(page):
    """What axe-core finds inside the page's own components."""
    found = Axe().run(page, ".stBidiComponent").response
    assert found["passes"], "axe-core saw nothing"
    return [
        (v["id"], n["html"], n["failureSummary"]) for v in found["violations"] for n in v["nodes"]
    ]


def upload(page, files):
    payload = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    page.locator("input[type=file]").set_input_files(payload)


def drop(page, target, paths):
    """Drags files and folders in from the desktop."""
    target.wait_for()
    box, chromium = target.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        event = {"type": kind, "x": box["x"] + 5, "y": box["y"] + 5, "data": data}
        chromium.send("Input.dispatchDragEvent", event)
