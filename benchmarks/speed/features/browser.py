"""The features in Chromium."""

from functools import partial

from playwright.sync_api import Page

from benchmarks.speed.features.inputs import TAXONOMY, Inputs
from benchmarks.speed.features.screen import Screen, at_a_warm_server, see
from benchmarks.speed.report import REPEATS, Timings, seconds
from tests.browser.steps import button, upload
from tests.support.browsers import chromium_page

DOWNLOADS = ("Excel workbook", "MARC 21", "Label Studio tasks")


def without_model(inputs: Inputs) -> Timings:
    site = inputs.empty_home()
    with site.served_without_worker() as api, chromium_page() as page:
        screen = Screen(page, api)

        def sign_in() -> None:
            screen.sign_in("Taxonomy")
            see(button(page, "Try the demo"))

        def import_taxonomy() -> None:
            upload(page, inputs.taxonomy)
            see(page.get_by_role("button", name=f"Remove {TAXONOMY}"))
            button(page, "Import").click()
            see(page.get_by_text(f"{inputs.size.concepts:,} concepts"))

        def import_catalogues() -> None:
            upload(page, inputs.catalogues)
            see(confirmation := page.get_by_role("button", name="Import all 3 catalogues"))
            confirmation.click()
            see(page.get_by_text(f"Last upload: {4 * inputs.size.records:,} added"))

        def search() -> None:
            page.get_by_label("Search titles").fill(inputs.concept_name)
            see(screen.documents.locator("mark"))

        def open_taxonomy() -> None:
            screen.open("Taxonomy")
            see(page.get_by_role("treeitem"))

        yield "Sign in, with an empty cache", seconds(sign_in)
        yield "Import the taxonomy", seconds(import_taxonomy)
        screen.open("Upload")
        yield "Upload, preview and import the four catalogues", seconds(import_catalogues)
        inputs.check_catalogues_are_in(site)
        yield "Open Library", seconds(partial(screen.open, "Library"))
        yield "Search for two words", seconds(search)
        yield "Open Export", seconds(partial(screen.open, "Export"))
        for name in DOWNLOADS:
            yield f"Download {name}", seconds(partial(_download, page, name))
        yield "Open Taxonomy", seconds(open_taxonomy)


def _download(page: Page, name: str) -> None:
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    download.value.path()


def with_model(inputs: Inputs) -> Timings:
    with at_a_warm_server(inputs.trained_home()) as screen:

        def open_quality() -> None:
            screen.page.get_by_role("tab", name="Quality").click()
            see(screen.page.get_by_text("held-out review"))

        first = partial(screen.upload_and_review, inputs.pdf)
        yield "Upload text.pdf, to its proposals on screen, the first time", seconds(first)
        screen.save_the_last()
        screen.open("Upload")
        many = partial(screen.upload_and_wait, inputs.files)
        yield "Upload the text files, to their proposals", seconds(many)
        yield "Open Review", seconds(partial(screen.open, "Review"))
        yield "Save, to the next document", seconds(screen.save_and_next, REPEATS)
        yield "Open Admin", seconds(partial(screen.open, "Admin"))
        yield "Open its tab Quality", seconds(open_quality)
