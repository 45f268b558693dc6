"""Against a real server. All in one file, so that only one test process has to start it."""

import json
import re
import threading
import time
import traceback

import httpx
import pytest
from playwright.sync_api import expect

from tagger.domain.accounts import OPERATOR, AccountRole, User
from tagger.domain.taxonomy.edits import Merge
from tagger.errors import TaggerError
from tagger.services.documents import bin, erasure
from tagger.services.label_studio import (
    Server,
    batches,
    known_server,
    projects,
    save_server,
)
from tagger.services.label_studio import pull as pull_from
from tagger.services.label_studio import push as push_to
from tagger.services.library import automatic_tags
from tagger.services.library.status_counts import count_documents
from tagger.services.review import reviews
from tagger.services.review.corrections import correct_text
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy
from tagger.storage.tagging import taggings
from tagger.storage.taxonomy import taxonomies
from tests.browser.steps import at_the_desk, button
from tests.support import editing, processes, servers
from tests.support.annotators import Remote, personal_token, proxy, sign_in, ticks
from tests.support.proposals import propose, ticked
from tests.support.samples import SHIPS, STARS, TAXONOMY, records

ANA, BEN, CHO = "ana@example.org", "ben@example.org", "cho@example.org"


@pytest.fixture
def push(home, entry, label_studio):
    def push(server=label_studio, **options):
        return push_to(home, OPERATOR, find_taxonomy(home), server, **options)

    return push


@pytest.fixture
def pull(home, entry, label_studio):
    return lambda **options: pull_from(home, OPERATOR, find_taxonomy(home), label_studio, **options)


@pytest.fixture
def pushed(push, label_studio):
    return lambda **options: Remote(label_studio, push(**options).project_url)


@pytest.fixture
def arriving(monkeypatch):
    """Makes a progress callback that lets a held request through once the push awaits it."""
    monkeypatch.setattr(projects, "PAUSE_SECONDS", 0.01)
    return lambda held: lambda stage, *_: stage.startswith("Waiting") and held and held.pop()()


def counts(report):
    return report.created, report.updated, report.unchanged, report.edited_there


def view(home, id_):
    return reviews.view_document(home, find_taxonomy(home), id_)


def standing(home, id_):
    seen = view(home, id_)
    return seen.review and seen.review.labels, [each.labels for each in seen.disputes]


def review(home, id_, *tags, by=OPERATOR):
    reviews.save_review(home, by, find_taxonomy(home), id_, tags)


def release(home, content):
    import_taxonomy(home, OPERATOR, "subjects.tsv", content)


def unreviewed(*ids):
    return [{"id": id_, "text": f"{STARS} ({id_})"} for id_ in ids]


def test_pushing_again_duplicates_and_overwrites_nothing(home, add_records, push, pushed):
    add_records([*records(5), *unreviewed("open")])
    there = pushed(reviewed_only=True)
    assert "open" not in there.answers()
    there.edit(there.first_annotation("r0-1"), ticks("arts"))
    there.call("DELETE", f"/annotations/{there.first_annotation('r0-3')}/")
    task = there.task("r0-4")
    there.call(
        "PATCH", f"/tasks/{task['id']}/", {"data": task["data"] | {"title": "Theirs", "x": 1}}
    )
    theirs = '<!-- why --><TextArea name="remark" toName="text"/></View>'
    there.project(label_config=there.project()["label_config"].replace("</View>", theirs))

    release(home, TAXONOMY + b"dance\tarts\tDance & <mime>\n")
    ana = there.account(ANA, first_name="Ana", last_name="Example")
    for id_ in ("r0-0", "r0-1"):
        review(home, id_, "dance", "botany", by=User("Ana Example", AccountRole.REVIEWER))
    review(home, "open")
    correct_text(home, OPERATOR, "r0-4", 0, "Ours", SHIPS)

    # Changing an annotation would delete the draft of someone who is editing it.
    review(home, "r0-2", "arts")
    drafts = f"/tasks/{there.task_id('r0-2')}/annotations/{there.first_annotation('r0-2')}/drafts"
    draft = there.call("POST", drafts, {"result": ticks("local")})["id"]

    assert counts(push()) == (1, 2, 0, 4)
    assert there.answers() == {
        "r0-0": [["science/botany", "arts/dance"]],
        "r0-1": [["arts"]],
        "r0-2": [["arts/music"]],
        "r0-3": [],
        "r0-4": [["local/shelf-a"]],
        "open": [[]],
    }
    first, data = there.task("r0-0"), there.task("r0-4")["data"]
    assert first["annotations"][0]["completed_by"] == ana
    assert first["data"]["reviewed_by"] == "Ana Example"
    assert (data["title"], data["text"], data["x"]) == ("Theirs", SHIPS, 1)
    config = there.project()["label_config"]
    assert "Dance &amp; &lt;mime&gt;" in config and theirs in config
    there.call("DELETE", f"/drafts/{draft}/")
    assert counts(push()) == (0, 1, 2, 3)

    there.project(label_config=(config := config.replace('"Botany"', '"Plants"')))
    release(home, TAXONOMY + b"dance\tarts\tDance\n")
    assert "edited in Label Studio" in push().warnings[0]
    assert there.project()["label_config"] == config

    there.call("DELETE", f"/projects/{there.id}/")
    assert push().created == 6


def test_predictions_follow_the_model(home, entry, add_records, push, pushed):
    add_records(unreviewed("a", "b", "blind"))
    for id_ in ("a", "b", "blind"):
        propose(home, entry, id_, [ticked("science"), ticked("astronomy")])
    there = pushed()
    assert there.task("a")["data"]["suggestions"] == "Suggested: Astronomy 90%."
    assert there.project()["model_version"] == "tagger-0"

    propose(home, entry, "b", [ticked("botany")])
    with home.database.write() as connection:
        taxonomies.update(connection, entry.pk, live_version=1)
        taggings.update(connection, taggings.find(connection, entry.pk, "blind"), sampled=True)
    propose(home, find_taxonomy(home), "a", [ticked("music")])
    assert [counts(push()) for _ in range(2)] == [(0, 3, 0, 0), (0, 0, 3, 0)]
    assert there.answers("predictions") == {
        "a": [["science/astronomy"], ["arts/music"]],
        "b": [["science/botany"]],
        "blind": [],
    }
    shown = [task["data"]["suggestions"] for task in there.listed()]
    assert shown == ["Suggested: Music 90%.", "Suggested: Botany 90%.", ""]
    assert there.project()["model_version"] == "tagger-1"


def test_annotations_become_reviews_unless_people_disagree(home, add_records, push, pull, pushed):
    add_records([*records(3), *unreviewed("one", "same", "split", "skipped", "mine", "late")])
    review(home, "mine", "music")
    there = pushed()
    there.annotate("one", ticks("science", "science/botany", "arts/music/acoustics"), ANA)
    for author in (ANA, BEN):
        there.annotate("same", [], author)
    for author, path in (ANA, "arts"), (BEN, "science"), (CHO, "local"):
        there.annotate("split", ticks(path), author)
    there.annotate("skipped", ticks("arts"), ANA, was_cancelled=True)
    there.call("POST", f"/tasks/{there.task_id('skipped')}/drafts", {"result": ticks("arts")})
    there.annotate("late", ticks("arts"), BEN)
    review(home, "late", "botany")
    for id_ in ("r0-0", "mine"):
        there.edit(there.first_annotation(id_), ticks("local"))
    second_opinion = there.annotate("r0-1", ticks("local"), BEN)

    report = pull()
    assert (report.stored, report.unchanged, report.invalid) == (10, 2, [])
    assert report.disputed == {"split", "mine", "late", "r0-1"}
    expected = {
        "r0-0": (("local",), []),
        "r0-1": (("botany",), [("local",)]),
        "r0-2": (("music",), []),
        "one": (("acoustics", "botany"), []),
        "same": ((), []),
        "split": (None, [("arts",), ("science",), ("local",)]),
        "skipped": (None, []),
        "mine": (("music",), [("local",)]),
        "late": (("botany",), [("arts",)]),
    }
    assert {id_: standing(home, id_) for id_ in expected} == expected
    assert view(home, "one").review.author == ANA
    assert count_documents(home, find_taxonomy(home)).to_review == 5

    # The catalogue that the labels came from neither undoes an edit nor ends a dispute.
    add_records(records(3))
    assert pull().stored == 0
    assert {id_: standing(home, id_) for id_ in expected} == expected

    there.edit(second_opinion, ticks("science/botany"))
    for id_ in ("split", "mine", "late"):
        review(home, id_, "painting")
    assert (pull().stored, standing(home, "r0-1")) == (1, (("botany",), []))
    assert push().updated == 3
    assert there.answers()["mine"] == [["local"], ["arts/painting"]]
    assert (pull().stored, counts(push())) == (0, (0, 0, 9, 0))
    assert count_documents(home, find_taxonomy(home)).to_review == 1

    # The catalogue changes its mind, away from the annotator and back.
    for label, against in ("music", [("botany",)]), ("botany", []):
        add_records([records(2)[1] | {"labels": [label]}])
        assert standing(home, "r0-1") == ((label,), against)


def test_a_task_stands_for_one_text_in_one_taxonomy(
    home, add_records, label_studio, push, pull, pushed
):
    add_records(unreviewed("reused", "back", "gone"))
    there = pushed()
    for id_ in ("reused", "back", "gone"):
        there.annotate(id_, ticks("science"))
    erasure.erase(home, OPERATOR, bin.move_to_bin(home, [1, 2, 3]))
    add_records([{"id": "reused", "text": SHIPS}, *unreviewed("back")])

    assert [push().created for _ in range(2)] == [1, 0]
    texts = [task["data"]["text"] for task in there.listed() if task["data"]["doc_id"] == "reused"]
    assert texts == [f"{STARS} (reused)", SHIPS]
    assert pull().strangers == 2
    assert (view(home, "reused").review, editing.labels(home, "back")) == (None, ("science",))

    import_taxonomy(home, OPERATOR, "forms.tsv", b"id\tlabel\nmap\tMap\n", "forms")
    with pytest.raises(TaggerError, match="belongs to another taxonomy"):
        push_to(home, OPERATOR, find_taxonomy(home, "forms"), label_studio, project_id=there.id)


def test_invalid_annotations_are_reported_and_not_stored(run, home, add_records, pushed, variables):
    flat = ticks()
    flat[0]["value"]["taxonomy"] = ["science", "botany"]
    wrong = {
        "unknown": (ticks("arts", "science/alchemy"), "no concept with the id 'alchemy'"),
        "parent": (ticks("arts/botany"), "'botany' does not lie under 'arts'"),
        "rootless": (ticks("botany"), "'botany' does not start a path"),
        "flat": (flat, "'science' is not a path"),
        "control": (ticks("arts", control="topics"), "answers 'topics'"),
    }
    add_records(unreviewed(*wrong, "good"))
    there = pushed()
    for id_, (result, _) in wrong.items():
        there.annotate(id_, result)
    there.annotate("good", ticks("arts"))
    done = run("label-studio", "pull", code=1, **variables)
    assert done.stdout == "Annotations: 1 pulled, 0 unchanged, 5 invalid.\n"
    for id_, (_, message) in wrong.items():
        assert re.search(rf"\({id_}\): .*{message}", done.stderr)
        assert view(home, id_).review is None


def test_annotations_outlive_changes_to_the_tree(home, add_records, push, pull, pushed):
    add_records([*records(2), *unreviewed("old", "new", "extended")])
    there = pushed()
    there.annotate("old", ticks("science/botany", "local/shelf-a"))
    there.annotate("extended", ticks("arts", "arts/painting"))
    later = TAXONOMY.replace(b"botany\tscience", b"botany\tarts") + b"dance\tarts\tDance\n"
    release(home, later.replace(b"painting\tarts\tPainting\n", b""))
    release(home, later.replace(b"painting\tarts", b"painting\tlocal"))
    editing.edit(home, Merge("shelf-a", "shelf-b"))
    review(home, "extended", "dance", "painting")
    push()
    time.sleep(1)  # the server tells the time in whole seconds
    there.annotate("new", ticks("arts/dance"))

    report = pull()
    assert (report.stored, report.invalid, report.disputed) == (3, [], set())
    old, new = view(home, "old").review, view(home, "new").review
    assert (old.labels, old.revision, new.revision) == (("botany", "shelf-b"), 1, 4)
    assert there.answers()["r0-1"] == [["arts/botany"]]


@pytest.fixture
def variables(label_studio):
    return {"LABEL_STUDIO_URL": f"{label_studio.url}/", "LABEL_STUDIO_API_KEY": label_studio.key}


def test_the_downloads_import_by_hand(run, home, entry, add_records, label_studio, push, variables):
    add_records([*records(2), *unreviewed("unread")])
    propose(home, entry, "unread", [ticked("astronomy")])
    automatic_tags.accept_proposals(home, OPERATOR, entry, [3])
    there, config = Remote(label_studio), run("export", "label-studio-config").stdout
    there.id = there.call("POST", "/projects/", {"title": "By hand", "label_config": config})["id"]
    tasks = json.loads(run("export", "label-studio", "--automatic").stdout)
    there.call("POST", f"/projects/{there.id}/import", tasks)
    assert (
        there.answers()["r0-0"] == there.answers("predictions")["unread"] == [["science/astronomy"]]
    )

    there.annotate("unread", ticks("arts"))
    done = run("label-studio", "pull", "--project", there.id, **variables)
    assert (done.stdout, editing.labels(home, "unread")) == (
        "Annotations: 1 pulled, 2 unchanged.\n",
        ("arts",),
    )
    assert "0 created, 0 updated" in run("label-studio", "push", **variables).stdout


@pytest.mark.parametrize("path", ["/api/projects/", "/import", "/import/predictions"])
def test_a_request_that_outlasts_the_timeout_is_not_repeated(
    home, entry, add_records, label_studio, push, arriving, path
):
    def slowly(request, forward):
        if request.method == "POST" and request.url.path.endswith(path):
            held.append(forward)
            return httpx.Response(504, text="<h1>Gateway Timeout</h1>")
        return forward()

    add_records([*records(2), *unreviewed("open")])
    if "predictions" in path:
        push()
    propose(home, entry, "open", [ticked("music")])
    held, there = [], Remote(label_studio)
    before = there.call("GET", "/projects/")["count"] - ("predictions" in path)
    with proxy(label_studio.url, slowly) as url:
        with pytest.raises(TaggerError, match="Trying again duplicates nothing"):
            push(Server(url, label_studio.key))
        there = Remote(label_studio, push(progress=arriving(held)).project_url)
    assert not held
    assert there.call("GET", "/projects/")["count"] == before + 1
    sizes = [(len(task["annotations"]), len(task["predictions"])) for task in there.listed()]
    assert sorted(sizes) == [(0, 1), (1, 0), (1, 0)]


def test_an_import_that_ends_long_after_a_kill_leaves_no_duplicates(
    home, add_records, label_studio, push, pushed, monkeypatch
):
    def hold_and_kill(request, forward):
        if request.url.path.endswith("/import"):
            held.append(forward)
            return process.kill()
        return forward()

    add_records(records(3))
    held = []
    with proxy(label_studio.url, hold_and_kill) as url:
        variables = servers.environment(LABEL_STUDIO_URL=url, LABEL_STUDIO_API_KEY=label_studio.key)
        process = processes.start(
            "tagger", "--home", home.folder, "label-studio", "push", env=variables
        )
        assert process.wait() != 0
        monkeypatch.setattr(projects, "PATIENCE_SECONDS", 0)
        there = pushed()
        held[0]()
    late = there.listed()[-1]
    there.call("POST", f"/tasks/{late['id']}/annotations/", {"result": ticks("local")})
    push()
    assert len(there.listed()) == 3
    assert there.answers()["r0-2"] == [["arts/music"], ["local"]]


def test_a_real_timeout_half_way(add_records, label_studio, push, arriving, monkeypatch):
    def impatient(http, url, **parts):
        imports.append(url)
        return post(http, url, **parts, timeout=0.2 if len(imports) == 2 else 60)

    def stall(request, forward):
        if len(imports) == 2 and request.url.path.endswith("/import"):
            held.append(forward)
            failed.wait(30)
            return None
        return forward()

    add_records(records(6))
    imports, held, failed, post = [], [], threading.Event(), httpx.Client.post
    monkeypatch.setattr(batches, "FIRST_TASKS", 1)
    monkeypatch.setattr(httpx.Client, "post", impatient)
    with proxy(label_studio.url, stall) as url:
        with pytest.raises(TaggerError, match="ReadTimeout"):
            push(Server(url, label_studio.key))
        failed.set()
        report = push(progress=arriving(held))
    assert counts(report) == (1, 0, 5, 0)
    assert len(Remote(label_studio, report.project_url).listed()) == 6


def test_a_personal_token_that_runs_out_is_renewed(add_records, label_studio, push):
    def expire(request, forward):
        assert "cookie" not in request.headers
        if request.url.path.endswith("/import") and not expired:
            expired.append(request.headers["authorization"])
        if request.headers.get("authorization") in expired:
            request.headers["authorization"] += "x"
        return forward()

    add_records(records(2))
    expired = []
    with proxy(label_studio.url, expire) as url:
        report = push(Server(url, personal_token(label_studio.url)))
    assert (report.created, len(expired)) == (2, 1)
    assert len(Remote(label_studio, report.project_url).listed()) == 2


def test_only_working_settings_are_saved_and_no_secret_is_shown(home, label_studio):
    def reply(status, **parts):
        return proxy(label_studio.url, lambda *_: httpx.Response(status, **parts))

    token, reached = personal_token(label_studio.url), []
    with (
        proxy(label_studio.url, lambda request, _: reached.append(request)) as elsewhere,
        reply(307, headers={"location": f"{elsewhere}/api/token/refresh/"}) as redirecting,
        reply(200, json={"hello": 1}) as other_api,
        reply(401, json={"error": 1}) as locked_api,
        reply(200, text="<html>") as other_site,
    ):
        attempts = [
            (label_studio.url, "mistaken", r"^Label Studio refused the token: Invalid token\.$"),
            (label_studio.url, token[:-5] + "aaaaa", "refused the token: "),
            (f"http://127.0.0.1:{servers.free_port()}", token, "did not answer"),
            ("localhost:8080", token, "must look like"),
            (redirecting, token, f"redirects to {elsewhere}, where the token was not sent"),
            *(
                (url, key, "does not answer as Label Studio")
                for url in (f"{label_studio.url}/nowhere", other_api, locked_api, other_site)
                for key in (label_studio.key, token)
            ),
        ]
        for url, key, message in attempts:
            with pytest.raises(TaggerError, match=message) as raised:
                save_server(home, OPERATOR, url, key)
            shown = "".join(traceback.format_exception(raised.value))
            assert key not in shown and "sessionid" not in shown
    assert (reached, known_server(home, OPERATOR)) == ([], None)
    save_server(home, OPERATOR, f" {label_studio.url}/projects/3/data?tab=1", label_studio.key)
    assert known_server(home, OPERATOR) == label_studio
    with pytest.raises(TaggerError, match="Give the token"):
        save_server(home, OPERATOR, elsewhere, "")


def test_annotating_in_the_editor_with_a_served_tree(
    home, entry, add_records, label_studio, push, new_page
):
    page = new_page()
    many = b"".join(b"n%d\tlocal\tNumber %d\n" % (n, n) for n in range(3000))
    release(home, TAXONOMY + many)
    add_records(unreviewed("open"))
    propose(home, entry, "open", [ticked("astronomy")])
    assert "slow to open" in " ".join(push().warnings)
    with at_the_desk(page, home, "/export", AccountRole.ADMIN) as tagger:
        page.get_by_role("textbox", name="Address", exact=True).fill(f"{label_studio.url}/projects")
        page.get_by_role("textbox", name="Access token").fill(label_studio.key)
        button(page, "Push").click()
        link = page.get_by_role("link", name="Open the project").get_attribute("href")
        there = Remote(label_studio, link)
        config = there.project()["label_config"]
        assert "Choice" not in config and label_studio.key not in page.content()

        editor = page.context.new_page()
        sign_in(editor, label_studio.url)
        editor.goto(f"{link}/data?labeling=1")
        chips = editor.locator(".taxonomy .ant-select-selection-item")
        expect(chips).to_have_text(["Science › Astronomy"], timeout=40_000)
        expect(editor.get_by_text("Suggested: Astronomy 90%.").last).to_be_visible()
        editor.locator(".taxonomy .ant-select-selector").click()
        editor.get_by_test_id("taxonomy-search").fill("Number 2999")
        editor.get_by_title("Number 2999").click()
        with editor.expect_response(re.compile("/annotations")):
            editor.get_by_test_id("bottombar-submit-button").click()
        editor.close()

        button(page, "Pull").click()
        page.get_by_text("1 pulled").wait_for()
        pulled = view(home, "open").review
        assert (pulled.labels, pulled.author) == (("astronomy", "n2999"), servers.LABEL_STUDIO_USER)

        url, key = re.search(r'apiUrl="(.*key=(.*?))"', config).groups()
        branch = httpx.get(f"{url}&path=arts&path=music", headers={"Origin": label_studio.url})
        assert branch.json() == {"items": [{"value": "Acoustics", "alias": "acoustics"}]}
        assert branch.headers["access-control-allow-origin"] == "*"
        bearer = {"Authorization": f"Bearer {key}"}
        assert httpx.get(f"{tagger.url}/api/concepts", headers=bearer).status_code == 401
        assert not any(key.encode() in file.read_bytes() for file in home.folder.glob("tagger.db*"))
        button(page, "Revoke the tree's key").click()
        page.get_by_text("The key is revoked").wait_for()
        assert httpx.get(url).status_code == 403
        push()
        renewed = re.search(r'apiUrl="(.*?)"', there.project()["label_config"])[1]
        assert (httpx.get(renewed).status_code, httpx.get(url).status_code) == (200, 403)
        assert not re.search(f"{key}|{label_studio.key}|Traceback", tagger.log.read_text())
