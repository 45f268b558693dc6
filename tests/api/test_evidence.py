import httpx

from tagger.domain.accounts import OPERATOR, AccountRole
from tagger.domain.tagging.suggestions import WeightedSentence
from tagger.services.accounts import accounts
from tagger.services.review import reviews
from tagger.storage.schema.reviews import proposals
from tests.support.proposals import EXPLAINED, EXPLAINED_AS_JSON, propose
from tests.support.samples import PASSWORD, STARS
from tests.support.servers import serving_without_worker


def test_evidence_is_served_and_is_null_in_an_older_proposal(home, entry, add_records):
    add_records([{"id": "new", "text": STARS}, {"id": "old", "text": STARS}])
    propose(home, entry, "new", EXPLAINED, [WeightedSentence(1, [("comet", 0.5)])])
    assert reviews.view_document(home, entry, "new").proposal.suggestions == EXPLAINED
    old_tag = {"id": "arts", "label": "Arts", "confidence": 0.7, "selected": True}
    old_row = proposals.update().where(proposals.c.pk == propose(home, entry, "old", []))
    with home.database.write() as connection:
        connection.execute(old_row.values(suggestions=[old_tag]))

    accounts.add_user(home, OPERATOR, "desk", AccountRole.REVIEWER, PASSWORD)
    headers = {"Authorization": f"Bearer {accounts.add_api_token(home, OPERATOR, 'desk')}"}
    with (
        serving_without_worker(home.folder) as server,
        httpx.Client(base_url=f"{server.url}/api/documents", headers=headers, timeout=60) as api,
    ):
        new = api.get("/new").json()
        assert new["tags"] == EXPLAINED_AS_JSON
        assert new["sentences"] == [{"weight": 1, "pieces": [["comet", 0.5]]}]
        assert api.put("/new/tags", json={"tags": []}).json()["tags"] == EXPLAINED_AS_JSON
        assert api.get("/old").json()["tags"] == [old_tag | {"evidence": None}]
