from playwright.sync_api import expect

from tagger.domain.accounts import OPERATOR, AccountRole
from tagger.services.auto_accept.run import keep_promises
from tagger.services.jobs import running
from tagger.services.review import reviews
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.services.training import requests
from tests.browser.steps import at_the_desk, button
from tests.support.held_out import measured_model, waiting
from tests.support.samples import records


def shows(page, text):
    expect(page.get_by_text(text).filter(visible=True)).to_be_visible()


def figure(page, label):
    own = page.get_by_text(label, exact=True)
    return page.get_by_test_id("stMetric").filter(has=own).get_by_test_id("stMetricValue")


def at_the_tab(page, home, name):
    return at_the_desk(page, home, f"/admin?tab={name}", AccountRole.ADMIN)


def test_the_figures_before_and_after_a_measurement(page, home, entry):
    with at_the_tab(page, home, "Quality"):
        shows(page, "nothing to measure the model on")
        entry = measured_model(home)
        reviews.save_review(home, OPERATOR, entry, *waiting(home, "read", 1), ["astronomy"])
        page.reload()
        shows(page, "100 held-out reviews")
        shows(page, "of 1 first review. That is too few")
        expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(5)
        shows(page, "0 found, 20 missed, 0 wrong")
        expect(page.get_by_test_id("stDataFrame")).to_be_visible()


def test_thresholds_are_previewed_moved_and_put_back(page, home, entry):
    measured_model(home)
    with at_the_tab(page, home, "Thresholds"):
        expect(figure(page, "Precision")).to_have_text("90.0%")
        page.get_by_role("slider").press("End")
        expect(figure(page, "Precision")).to_have_text("100.0%")
        expect(figure(page, "Recall")).to_have_text("60.0%")
        assert find_taxonomy(home).live_version == 1
        button(page, "Apply").click()
        shows(page, "Version 2 is live, with thresholds 10 steps towards precision")
        button(page, "Back to the tuned thresholds").click()
        shows(page, "Version 1 is live, with thresholds as tuned")


def test_a_precision_is_promised_and_broken(page, home, entry):
    entry, sure = measured_model(home), waiting(home, "sure", 12)
    with at_the_tab(page, home, "Automatic+acceptance"):
        expect(figure(page, "Documents accepted")).to_have_text("60.0%")
        shows(page, "12 would pass")
        for name, value in [("Blind sample", "50"), ("Precision", "95")]:
            page.get_by_role("spinbutton", name=name).fill(value)
            page.keyboard.press("Enter")
        shows(page, "They can assure 94% at most")
        expect(button(page, "Switch on")).to_be_disabled()
        page.get_by_role("spinbutton", name="Precision").fill("92")
        page.keyboard.press("Enter")
        button(page, "Switch on").click()
        shows(page, "at a precision of 92% or more")

        keep_promises(home)
        blind = [id_ for id_ in sure if reviews.view_document(home, entry, id_).blind]
        for id_ in blind:
            reviews.save_review(home, OPERATOR, entry, id_, ["music"])
        keep_promises(home)
        page.reload()
        shows(page, "Blind reviews showed a precision below the promised 92%")
        expect(figure(page, "Blind precision")).to_have_text("0.0%")
        page.get_by_role("button", name="Send back to the queue").click()
        button(page, "Send them back").click()
        shows(page, f"Sent {12 - len(blind)} documents back")


def test_an_unmeasured_model_is_offered_a_recalibration(page, home, entry, add_records):
    add_records(records(3))
    with at_the_tab(page, home, "Thresholds"):
        button(page, "Recalibrate").click()
        shows(page, "A run is under way")
        running.fail_job(home, requests.latest_job(home, entry).pk, "The disk is full.")
        shows(page, "The last run failed. The disk is full.")
