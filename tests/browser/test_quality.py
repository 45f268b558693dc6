from playwright.sync_api import expect

from tagger.domain.accounts import OPERATOR, AccountRole
from tagger.services.auto_accept.run import keep_promises
from tagger.services.jobs import running
from tagger.services.review import reviews
from tagger.services.tagging import versions
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.services.training import requests
from tests.browser.steps import at_the_desk, button
from tests.support.held_out import measured_model, waiting


def test_an_admin_reads_the_figures_moves_thresholds_and_promises_a_precision(page, home, entry):
    def open_tab(name):
        page.get_by_role("tab", name=name).click()

    def shows(text):
        expect(page.get_by_text(text).filter(visible=True)).to_be_visible()

    def figure(label):
        own = page.get_by_text(label, exact=True)
        return page.get_by_test_id("stMetric").filter(has=own).get_by_test_id("stMetricValue")

    with at_the_desk(page, home, "/admin", AccountRole.ADMIN) as server:
        open_tab("Quality")
        shows("nothing to measure the model on")
        entry = measured_model(home)
        reviews.save_review(home, OPERATOR, entry, *waiting(home, "read", 1), ["astronomy"])

        open_tab("Thresholds")
        expect(figure("Precision")).to_have_text("90.0%")
        page.get_by_role("slider").press("End")
        expect(figure("Precision")).to_have_text("100.0%")
        expect(figure("Recall")).to_have_text("60.0%")
        assert find_taxonomy(home).live_version == 1
        button(page, "Apply").click()
        shows("Version 2 is live, with thresholds 10 steps towards precision")
        button(page, "Back to the tuned thresholds").click()
        shows("Version 1 is live, with thresholds as tuned")

        open_tab("Quality")
        shows("100 held-out reviews")
        shows("of 1 first review. That is too few")
        expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(5)
        shows("0 found, 20 missed, 0 wrong")
        expect(page.get_by_test_id("stDataFrame")).to_be_visible()

        sure = waiting(home, "sure", 12)
        open_tab("Automatic acceptance")
        expect(figure("Documents accepted")).to_have_text("60.0%")
        shows("12 would pass")
        for name, value in [("Blind sample", "50"), ("Precision", "95")]:
            page.get_by_role("spinbutton", name=name).fill(value)
            page.keyboard.press("Enter")
        shows("They can assure 94% at most")
        expect(button(page, "Switch on")).to_be_disabled()
        page.get_by_role("spinbutton", name="Precision").fill("92")
        page.keyboard.press("Enter")
        button(page, "Switch on").click()
        shows("at a precision of 92% or more")

        keep_promises(home)
        blind = [id_ for id_ in sure if reviews.view_document(home, entry, id_).blind]
        for id_ in blind:
            reviews.save_review(home, OPERATOR, entry, id_, ["music"])
        keep_promises(home)
        page.reload()
        shows("Blind reviews showed a precision below the promised 92%")
        expect(figure("Blind precision")).to_have_text("0.0%")
        page.get_by_role("button", name="Send back to the queue").click()
        button(page, "Send them back").click()
        shows(f"Sent {12 - len(blind)} documents back")

        versions.restore_model(home, OPERATOR, entry, 0)
        open_tab("Thresholds")
        button(page, "Recalibrate").click()
        shows("A run is under way")
        running.fail_job(home, requests.latest_job(home, entry).pk, "The disk is full.")
        shows("The last run failed. The disk is full.")
        assert "Traceback" not in server.log.read_text()
