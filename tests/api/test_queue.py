from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tagger.domain.accounts import OPERATOR, AccountRole
from tagger.services.accounts import accounts
from tests.support.proposals import propose, ticked
from tests.support.samples import PASSWORD
from tests.support.servers import serving_without_worker


@pytest.fixture
def post(home, entry):
    tokens = {}
    for name in ("first", "second"):
        accounts.add_user(home, OPERATOR, name, AccountRole.REVIEWER, PASSWORD)
        tokens[name] = {"Authorization": f"Bearer {accounts.add_api_token(home, OPERATOR, name)}"}
    with serving_without_worker(home.folder) as server, httpx.Client(timeout=60) as client:
        yield lambda path, user="first", **body: client.post(
            f"{server.url}/api/{path}?taxonomy=subjects", json=body, headers=tokens[user]
        )


def test_desks_share_the_queue(home, entry, add_records, post):
    add_records({"id": f"d{n}", "text": f"Entry {n}", "lang": "en"} for n in range(12))
    propose(home, entry, "d5", [ticked("music")])
    assert post("queue/next", desk="a", order="oldest").json() == {"id": "d0", "order": "oldest"}
    assert post("queue/hold", "second", desk="b", id="d0").json() == {"holder": "first"}
    assert post("queue/hold", desk="a", id="d0").json() == {"holder": None}
    assert post("queue/release", desk="a").json() == {}
    assert post("queue/hold", "second", desk="b", id="d0").json() == {"holder": None}
    assert post("queue/next", desk="a", branch="arts", language="ENG").json()["id"] == "d5"
    assert post("queue/next", desk="a", order=None, batch=99).json()["id"] is None

    with ThreadPoolExecutor(8) as pool:
        handed = list(pool.map(lambda n: post("queue/next", desk=str(n)).json()["id"], range(12)))
    assert sorted(handed, key=str) == [None, *sorted(f"d{n}" for n in range(1, 12))]

    assert "no branch 'x'" in post("queue/next", desk="a", branch="x").json()["detail"]
    assert post("queue/next", desk="a", order="newest").status_code == 422
    assert post("queue/next", desk="").status_code == 422
    assert post("queue/hold", desk="a", id="missing").status_code == 404
