import httpx

from tagger.domain.accounts import OPERATOR, AccountRole
from tagger.services.accounts import accounts
from tests.support.samples import PASSWORD, STARS
from tests.support.servers import serving_without_worker


def test_a_reviewer_asks_and_reads_and_only_an_admin_changes(home, add_records):
    add_records([{"id": "a/b", "text": STARS, "labels": ["astronomy"]}])
    tokens = {}
    for role in AccountRole:
        accounts.add_user(home, OPERATOR, role.value, role, PASSWORD)
        tokens[role] = accounts.add_api_token(home, OPERATOR, role.value)
    with serving_without_worker(home.folder) as server, httpx.Client(timeout=60) as client:

        def call(role, path, body=None):
            headers = {"Authorization": f"Bearer {tokens[role]}"}
            method = "GET" if body is None else "POST"
            return client.request(method, f"{server.url}/api/{path}", json=body, headers=headers)

        wish = {"label": " Comets ", "parent": "astronomy", "note": "Often.", "document": "a/b"}
        asked = call("reviewer", "concept-requests?taxonomy=subjects", wish).json()
        assert (asked["label"], asked["state"], asked["document"]) == ("Comets", "open", "a/b")
        assert call("reviewer", "concept-requests", wish).json() == asked
        assert call("reviewer", "taxonomy").json()["open_requests"] == 1

        accept, decline = (f"concept-requests/{asked['pk']}/{how}" for how in ("accept", "decline"))
        new, retire = {"label": "Comets", "id": "c"}, {"action": "retire", "id": "botany"}
        mute = {"action": "describe", "id": "botany", "muted": "branch"}
        for role, path, body, status, cause in [
            ("reviewer", accept, new, 403, "admin"),
            ("reviewer", decline, {"reason": "No"}, 403, "admin"),
            ("reviewer", "concept-edits", retire, 403, "admin"),
            ("reviewer", "concept-edits/preview", retire, 403, "admin"),
            ("reviewer", "concept-requests", {"label": " "}, 422, "needs a name"),
            ("reviewer", "concept-requests", {"label": "x" * 1001}, 413, "1,000 characters"),
            ("reviewer", "concept-requests", wish | {"parent": "nowhere"}, 404, "nowhere"),
            ("reviewer", "concept-requests", wish | {"document": "lost"}, 404, "lost"),
            ("reviewer", "concept?id=nothing", None, 404, "nothing"),
            ("admin", "concept-edits", {"action": "paint", "id": "botany"}, 422, "paint"),
            ("admin", "concept-edits", mute | {"muted": "loudly"}, 422, "branch"),
            ("admin", "concept-edits?seen=1", mute, 200, "Never suggested"),
            ("admin", "concept-edits?seen=1", retire, 409, "admin changed this concept first"),
            ("admin", decline, {"reason": " "}, 422, "reason"),
            ("admin", accept, new, 200, "Added at the top level"),
            ("admin", decline, {"reason": "No"}, 409, "admin has already accepted"),
            ("admin", f"concept-requests/{2**63}/accept", new, 422, "less than"),
            ("reviewer", "documents/a/b", None, 200, '"labels":["astronomy","c"]'),
            ("reviewer", "concept-edits", None, 200, "Imported subjects.tsv: 10 concepts"),
        ]:
            reply = call(role, path, body)
            assert (reply.status_code, cause in reply.text) == (status, True), (path, reply.text)
