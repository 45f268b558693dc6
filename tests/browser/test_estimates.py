from playwright.sync_api import expect

from tagger.domain.accounts import OPERATOR
from tagger.domain.training.runs import Method, Verdict
from tagger.services.tagging.versions import ModelEntry, restore_model
from tagger.storage.training import models
from tests.browser.steps import at_the_desk, concept
from tests.support.proposals import propose, ticked
from tests.support.samples import ENCODER, STARS


def test_confidences_are_estimates_below_500_reviews(page, home, entry, add_records):
    add_records([{"id": "d", "text": STARS}])
    propose(home, entry, "d", [ticked("arts")])
    verdict = Verdict(promote=True, reason="", documents=0, new=None, current=None)
    with home.database.write() as connection:
        for version, reviews in ((1, 499), (2, 500)):
            model = ModelEntry(version, Method.QUICK, ENCODER, reviews=reviews, verdict=verdict)
            models.add(connection, entry.pk, model)
    with at_the_desk(page, home) as server:
        expect(concept(page, "Arts")).to_be_checked()
        for version, notices in ((1, 1), (2, 0), (0, 1)):
            restore_model(home, OPERATOR, entry, version)
            for path in ("/review", "/document?id=d"):
                page.goto(server.url + path)
                expect(concept(page, "Arts")).to_be_checked()
                expect(page.get_by_text("Confidences are estimates")).to_have_count(notices)
