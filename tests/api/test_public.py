from itertools import count
from urllib.parse import quote

import pytest
from axe_playwright_python.sync_playwright import Axe
from hypothesis import example, given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from tagger.domain.accounts import AccountRole
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tests.api.clients import bearer, client_of, new_home
from tests.browser.steps import submit_account
from tests.support.proposals import propose, ticked
from tests.support.samples import TAXONOMY
from tests.support.servers import serving_without_worker
from tests.support.unread import accept_unread_tags

numbers = count()


@pytest.fixture(scope="module")
def home(stock, tmp_path_factory):
    return new_home(stock, tmp_path_factory)


@pytest.fixture(scope="module")
def api(home):
    with client_of(home, serving_without_worker, AccountRole.ADMIN) as client:
        yield client


def call(api, method, path, json=None, **query):
    reply = api.request(method, f"/api/{path}", json=json, params={"taxonomy": "subjects"} | query)
    return reply.raise_for_status().content and reply.json()


def add(api, id_, text="Some words", **more):
    return call(api, "POST", "records", {"id": id_, "text": text, **more})


def everything(api, path, cursor=0, **query):
    page = call(api, "GET", path, cursor=cursor, **query)
    return page["items"] + (everything(api, path, page["cursor"], **query) if page["more"] else [])


@settings(max_examples=15)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12))
@example("oai:x/../a//b?c#d%2F")
@example("a/tags")
@example("line\nbreak\\")
def test_any_id_leads_back_to_its_record(api, part):
    id_ = f"n{next(numbers)}{part}".strip()
    assert add(api, id_, title="T") == {
        "id": id_,
        "new": True,
        "restored": False,
        "disputed": False,
    }
    path = f"documents/{quote(id_, safe='')}"
    assert call(api, "PUT", f"{path}/tags", {"tags": ["arts", "music"]})["labels"] == ["music"]
    call(api, "POST", f"{path}/bin")
    found = call(api, "GET", path, text=True)
    assert (found["id"], found["text"], found["state"]) == (id_, "Some words", "binned")
    events = call(api, "GET", f"history/{quote(id_, safe='')}")["events"]
    assert [event["kind"] for event in events] == ["reviewed", "added"]


def test_a_record_is_refused_with_its_cause(api):
    add(api, "taken")
    for body, status, cause in [
        ({"id": "taken", "text": "Other words"}, 409, "belongs to another"),
        ({"text": " "}, 422, "no title or text"),
        ({"text": "Words", "labels": ["nonsense"]}, 422, "nonsense"),
        ({"text": 5}, 422, "text: Input should be a valid string"),
    ]:
        reply = api.post("/api/records?taxonomy=subjects", json=body)
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)


def test_changes_between_pages_skip_and_repeat_nothing(api):
    for number in range(5):
        add(api, f"p{number}", f"Paged text {number}", labels=["botany"] if number % 2 else None)
    first = call(api, "GET", "documents", search="paged", limit=2)
    call(api, "POST", "documents/p0/bin")
    add(api, "p5", "Paged text 5")
    rest = everything(api, "documents", first["cursor"], search="paged", limit=2)
    assert [each["id"] for each in first["items"] + rest] == [f"p{n}" for n in range(6)]
    found = everything(api, "documents", search="paged", branch="science", order="newest", limit=1)
    assert [(each["id"], each["labels"]) for each in found] == [
        (i, ["botany"]) for i in ("p3", "p1")
    ]
    call(api, "POST", "documents/p0/restore")
    assert len(everything(api, "documents", search="paged", status="to-review")) == 4


def test_a_follower_gets_each_new_review_and_no_automatic_tags(api, home):
    entry, cursor = find_taxonomy(home, "subjects"), call(api, "GET", "reviews")["cursor"]
    for id_ in ("unread", "blind"):
        add(api, id_, f"Followed {id_}")
        propose(home, entry, id_, [ticked("music")])
        accept_unread_tags(home, entry, id_, sampled=id_ == "blind")
    listed = everything(api, "documents", search="followed")
    assert [(d["automatic"], d["proposed"]) for d in listed] == [(["music"], []), ([], [])]
    assert call(api, "GET", "reviews", cursor=cursor) == {
        "items": [],
        "cursor": cursor,
        "more": False,
    }
    for tags in (["botany"], []):
        call(api, "PUT", "documents/unread/tags", {"tags": tags})
        page = call(api, "GET", "reviews", cursor=cursor)
        (review,), cursor = page["items"], page["cursor"]
        assert (review["document"], review["labels"], review["author"]) == ("unread", tags, "desk")
        assert review["time"].endswith("Z")
    assert add(api, "unread", "Followed unread", labels=["music"])["disputed"]
    assert everything(api, "reviews", cursor) == []


def test_taxonomies_are_imported_listed_and_searched(api):
    file = {"file": ("more.tsv", TAXONOMY + "a/b\tarts\tÉtudes in music\n".encode())}
    assert api.post("/api/taxonomies", files=file).json()["summary"] == "11 concepts"
    sizes = {each["name"]: each["concepts"] for each in call(api, "GET", "taxonomies")["items"]}
    assert sizes == {"subjects": 10, "more": 11}
    concepts = everything(api, "taxonomies/more/concepts", "", limit=4)
    assert [each["id"] for each in concepts][:3] == ["a/b", "acoustics", "arts"]
    assert concepts[0] == call(api, "GET", "taxonomies/more/concepts/a%2Fb")
    skos = api.get("/api/taxonomy/export?format=skos&taxonomy=more").text
    assert sum(f"<{each['uri']}> a skos:Concept" in skos for each in concepts) == 11
    for query, ids in {"MUS": ["music", "a/b"], "mus etude": ["a/b"], "usic": [], "": []}.items():
        found = call(api, "GET", "taxonomies/more/search", query=query)["items"]
        assert [each["id"] for each in found] == ids


def test_admins_start_and_cancel_jobs(api, home):
    job = call(api, "POST", "jobs", {"kind": "train", "method": "quick"})
    assert (job["state"], job["method"], job["taxonomy"]) == ("queued", "quick", "subjects")
    assert api.post("/api/jobs?taxonomy=subjects", json={"kind": "calibrate"}).status_code == 409
    assert call(api, "POST", f"jobs/{job['id']}/cancel")["state"] == "cancelled"
    call(api, "POST", "jobs", {"kind": "calibrate", "mode": "level"})
    assert [each["kind"] for each in everything(api, "jobs", limit=1)] == ["calibrate", "train"]
    reviewer = bearer(home, "reviewer", AccountRole.REVIEWER)
    for method, path in [("GET", ""), ("GET", "/1"), ("POST", ""), ("POST", "/2/cancel")]:
        address = f"/api/jobs{path}?taxonomy=subjects"
        reply = api.request(method, address, json={"kind": "train"}, headers=reviewer)
        assert reply.status_code == 403


def test_the_docs_page_tries_a_call_and_asks_no_other_host(api, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    submit_account(page, f"{api.base_url}/docs", "desk")
    page.locator("#search_concepts summary").click()
    page.get_by_label("query").fill("bot")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_role("status")).to_contain_text('"label": "Botany"')
    assert Axe().run(page).response["violations"] == []
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    expect(page.locator("form")).to_have_count(page.locator("details").count())
    assert all(url.startswith(str(api.base_url)) for url in asked)
