import json
import re

import pytest
from playwright.sync_api import expect

from tagger.domain.accounts import OPERATOR
from tagger.services.intake import extract, store_file
from tagger.services.review import reviews
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.services.training import schedule
from tests.browser.steps import (
    at_the_desk,
    button,
    concept,
    open_page,
    paper,
    submit_account,
    upload,
)
from tests.support import samples
from tests.support.proposals import propose, ticked
from tests.support.samples import SHIPS, STARS, TAXONOMY
from tests.support.servers import serving


@pytest.fixture
def server(home):
    """With its worker, which starts no training by itself."""
    schedule.save_schedule(home, OPERATOR, schedule.Schedule(enabled=False))
    with serving(home.folder) as server:
        yield server
        assert "Traceback" not in server.log.read_text()


def test_from_the_one_time_link_to_the_first_reviews(page, home, server):
    submit_account(page, server.setup_link, "admin")
    expect(button(page, "Try the demo")).to_be_visible()
    upload(page, {"subjects.tsv": TAXONOMY})
    expect(page.get_by_role("button", name="Remove subjects.tsv")).to_be_visible()
    button(page, "Import").click()
    expect(page.get_by_text("Imported subjects: 10 concepts.")).to_be_visible()

    # Many files at once, one of them unreadable.
    expect(page.get_by_text("In progress")).to_be_visible()
    comet = samples.pdf(STARS, title="Following a comet")
    upload(
        page,
        {"locked.pdf": samples.locked_pdf(), "comet.pdf": comet, "ships.txt": SHIPS.encode()},
    )
    expect(page.get_by_text("locked.pdf: The PDF is password-protected")).to_be_visible()
    page.get_by_role("link", name="Review 2 documents").click()

    # Proposals before any review, corrected by mouse and by keyboard.
    expect(concept(page, "Astronomy")).to_be_checked()
    expect(concept(page, "Science")).to_be_checked()
    expect(concept(page, "Astronomy")).to_contain_text("%")
    expect(page.get_by_alt_text("Page 1")).not_to_have_js_property("naturalWidth", 0)
    concept(page, "Botany").click()
    button(page, "Save and next").click()
    expect(paper(page)).to_contain_text(SHIPS)
    expect(page.get_by_text("Suggestions are on their way")).to_be_hidden()
    page.keyboard.type("0/collection a\n\n")
    expect(page.get_by_text("Nothing is waiting for review")).to_be_visible()
    ids = [store_file.file_id(comet), store_file.file_id(SHIPS.encode())]
    saved = [reviews.view_document(home, find_taxonomy(home), id_).review for id_ in ids]
    assert [review.labels for review in saved] == [("astronomy", "botany"), ("shelf-a",)]


def test_retraining_on_a_catalogue_and_going_back(page, entry, server):
    submit_account(page, server.setup_link, "admin")
    expect(page.get_by_text("In progress")).to_be_visible()
    upload(page, {"catalogue.jsonl": samples.json_lines(samples.records(90))})
    expect(page.get_by_text("90 imported as reviewed")).to_be_visible()
    open_page(page, "Admin")
    expect(page.get_by_text("Device for tagging:").locator("..")).to_contain_text(
        re.compile("CPU|CUDA|MPS")
    )
    button(page, "Train now").click()
    expect(page.get_by_role("progressbar").last).to_be_visible()
    # Training gives way to every other process, also to those of other tests.
    expect(page.get_by_text("New model (version 1)")).to_be_visible(timeout=180_000)
    expect(page.get_by_text("; macro-F1")).to_have_count(2)
    expect(page.get_by_text("Live model: version 1 (HPTD)")).to_be_visible()
    button(page, "Restore").click()
    expect(page.get_by_text("Live model: version 0")).to_be_visible()


def test_label_studios_files_are_downloaded(page, home, entry, parser, add_records):
    comet = store_file.add_file(
        home, OPERATOR, "a.pdf", samples.pdf(STARS, title="Following a comet")
    )
    extract.read_document(home, parser, comet.id)
    propose(home, entry, comet.id, [ticked("science"), ticked("astronomy")])
    reviews.save_review(home, OPERATOR, entry, comet.id, ["astronomy", "botany"])
    add_records(samples.records(9))
    with at_the_desk(page, home, "/export"):
        downloads = {}
        for name in ("Label Studio tasks", "Labelling config"):
            with page.expect_download() as download:
                page.get_by_role("link", name=name).click()
            downloads[name] = download.value.path().read_text(encoding="utf-8")
    task, *others = json.loads(downloads["Label Studio tasks"])
    assert (task["data"]["title"], len(others)) == ("Following a comet", 9)
    assert task["predictions"][0]["result"][0]["value"]["taxonomy"] == [["science", "astronomy"]]
    assert 'alias="astronomy"' in downloads["Labelling config"]


def test_the_demo(page, server):
    submit_account(page, server.setup_link, "admin")
    button(page, "Try the demo").click()
    # Two files are read at once, so which comes first varies.
    expect(page.get_by_role("checkbox").first).to_be_checked()
    expect(paper(page)).to_contain_text("Model-written sample.")
    first = paper(page).inner_text()
    button(page, "Skip").click()
    expect(paper(page)).not_to_have_text(first)
    open_page(page, "Taxonomy")
    expect(concept(page, "Arts")).to_be_visible()
    page.get_by_role("button", name="Remove the demo").click()
    button(page, "Delete the demo and its reviews").click()
    expect(button(page, "Try the demo")).to_be_visible()
