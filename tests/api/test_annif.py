from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tagger.domain.accounts import OPERATOR, AccountRole
from tagger.services.taxonomy.taxonomies import import_taxonomy
from tests.api.clients import client_of, new_home
from tests.support.samples import SHIPS, STARS, pdf
from tests.support.servers import serving

SUGGEST = "/v1/projects/subjects/suggest"
BILINGUAL = b"""uri,notation,label_en,label_fi
http://example.org/1,52,astronomy,t\xc3\xa4htitiede
http://example.org/2,,shipping,merenkulku
http://example.org/3,,cooking,
"""


@pytest.fixture(scope="module")
def home(stock, tmp_path_factory):
    home = new_home(stock, tmp_path_factory)
    import_taxonomy(home, OPERATOR, "two.csv", BILINGUAL)
    return home


@pytest.fixture(scope="module")
def api(home):
    with client_of(home, serving, AccountRole.REVIEWER) as client:
        yield client


def suggest(api, text, project="subjects", **options):
    reply = api.post(f"/v1/projects/{project}/suggest", data={"text": text, **options})
    return reply.raise_for_status().json()["results"]


def test_the_first_call_waits_for_the_worker_and_gets_the_specific_concept(api):
    results = suggest(api, STARS)
    best = {"uri": "urn:tagger:concept:subjects:astronomy", "label": "Astronomy", "notation": None}
    assert results[0] == best | {"score": pytest.approx(0.8, abs=0.2)}
    assert suggest(api, STARS, limit=2) == results[:2]
    assert suggest(api, STARS, threshold=0.5) == results[:1]
    assert suggest(api, "", metadata_title=STARS)[0]["label"] == "Astronomy"
    assert suggest(api, "") == suggest(api, STARS, limit=0) == []


def test_a_form_in_latin_1_reads_like_one_in_utf_8(api):
    latin = {"Content-Type": "application/x-www-form-urlencoded; charset=ISO-8859-1"}
    reply = api.post(SUGGEST, content=b"text=%E9toiles+et+plan%E8tes", headers=latin)
    assert reply.json()["results"] == suggest(api, "étoiles et planètes")


def test_projects_and_the_language_of_labels(api):
    projects = api.get("/v1/projects").json()["projects"]
    assert [each["project_id"] for each in projects] == ["subjects", "two"]
    assert projects[1] == api.get("/v1/projects/two").json()
    vocab = {"vocab_id": "two", "languages": ["en", "fi"], "size": 3, "loaded": True}
    assert api.get("/v1/vocabs").json()["vocabs"][1] == projects[1]["vocab"] == vocab
    found = {hit["uri"][-1]: hit for hit in suggest(api, STARS, "two", language="fi")}
    assert (found["1"]["label"], found["1"]["notation"]) == ("tähtitiede", "52")
    assert found["3"]["label"] == "cooking"


def test_batches_and_concurrent_calls_keep_their_order(api):
    texts, best = [STARS, " ", SHIPS] * 10, [["astronomy"], [], ["shipping"]] * 10
    documents = [{"text": text, "document_id": str(at)} for at, text in enumerate(texts)]
    body = {"documents": [*documents, {"text": ""}]}
    *batch, last = api.post("/v1/projects/two/suggest-batch?limit=1", json=body).json()
    assert last == {"results": [], "document_id": None}
    assert [each["document_id"] for each in batch] == [str(at) for at in range(30)]
    with ThreadPoolExecutor(10) as pool:
        single = list(pool.map(lambda text: suggest(api, text, "two", limit=1), texts))
    for results in ([each["results"] for each in batch], single):
        assert [[hit["label"] for hit in hits] for hits in results] == best


def test_the_token_is_taken_as_basic_too(api):
    token, address = api.headers["Authorization"].split()[1], api.base_url.join("/v1/")
    for auth in [("anyone", token), (token, ""), (token, "x")]:
        assert httpx.get(address, auth=auth).json()["title"] == "Annif REST API"
    for headers in [{"Accept": "text/html"}, {"Authorization": "Basic !"}]:
        refusal = httpx.get(address, headers=headers)
        assert refusal.json()["status"] == refusal.status_code == 401
        assert refusal.headers["www-authenticate"].startswith("Basic")
    assert httpx.get(address, auth=("desk", "wrong")).status_code == 401


def test_errors_are_problems(api):
    unknown = [{"text": "Words", "subjects": [{"uri": "http://example.org/9"}]}]
    for reply, status, cause in [
        (api.get("/v1/projects/x"), 404, "Project 'x' not found"),
        (api.post(SUGGEST, data={"limit": 1}), 400, "text"),
        (api.post(SUGGEST, data={"text": "a", "threshold": 2}), 400, "threshold"),
        (api.post(SUGGEST, data={"text": "a", "language": "fi"}), 400, 'language "fi"'),
        (api.post(SUGGEST, json={"text": "a"}), 415, "x-www-form-urlencoded"),
        (api.post(f"{SUGGEST}-batch", json={"documents": [{"text": "a"}] * 33}), 400, "32"),
        (api.post(SUGGEST, content=b"a" * 21 * 2**20), 413, "20 MB"),
        (api.post("/v1/projects/two/learn", json=unknown), 400, "example.org/9"),
        (api.post("/v1/detect-language", json={"text": "a", "languages": ["xx"]}), 400, "xx"),
    ]:
        assert reply.headers["content-type"] == "application/problem+json"
        assert reply.status_code == reply.json()["status"] == status
        assert cause in reply.json()["detail"]


def test_detect_language(api):
    for languages, best in [(["fi", "en"], "en"), (["nb", "smn"], None)]:
        reply = api.post("/v1/detect-language", json={"text": STARS, "languages": languages})
        assert reply.json()["results"][0] == {"language": best, "score": pytest.approx(1, abs=0.05)}


def test_what_is_learnt_is_an_imported_review_and_counts_at_once(api):
    text = "The gardener pruned the roses in March, and sowed beans and peas along the old wall."
    for concept, spelling in [("shelf-a", text), ("shelf-b", text.upper())]:
        uri = f"urn:tagger:concept:subjects:{concept}"
        body = [{"text": spelling, "subjects": [{"uri": uri}, {"uri": "urn:other"}]}, {"text": "a"}]
        assert api.post("/v1/projects/subjects/learn", json=body).status_code == 204
        (review,) = api.get("/api/reviews?taxonomy=subjects").json()["items"]
        assert (review["labels"], review["imported"]) == ([concept], True)
        assert uri in [hit["uri"] for hit in suggest(api, text, threshold=0.5)]


def test_a_loose_text_or_file_gets_tags_and_leaves_no_trace(api, home):
    text, before = f"{STARS} Zyxwvut.", api.get("/api/documents?taxonomy=subjects").json()
    for reply in (
        api.post("/api/suggestions?taxonomy=subjects", json={"text": text}),
        api.post("/api/suggestions/file?taxonomy=subjects", files={"file": ("a.pdf", pdf(text))}),
    ):
        ticked = [tag for tag in reply.json()["tags"] if tag["selected"]]
        assert [tag["id"] for tag in ticked] == ["science", "astronomy"]
        assert "telescope" in ticked[1]["evidence"]["passage"]
    assert suggest(api, text * 20_000)[0]["label"] == "Astronomy"
    after = api.get("/api/documents?taxonomy=subjects").json()
    assert after["cursor"] == before["cursor"]
    files = (path for path in home.folder.rglob("*") if path.is_file())
    assert not [path for path in files if b"zyxwvut" in path.read_bytes().lower()]
