import json

import pytest
from label_studio_sdk import LabelStudio

from tagger.domain.accounts import OPERATOR
from tagger.errors import TaggerError
from tagger.services import bulk, reviews
from tagger.services.corrections import correct_text
from tagger.services.label_studio import Server, known_server, push, save_server
from tagger.services.taxonomies import find_taxonomy, import_taxonomy
from tests.proposals import propose, ticked
from tests.samples import STARS, TAXONOMY, records
from tests.servers import free_port


@pytest.fixture
def client(label_studio):
    return LabelStudio(base_url=label_studio.url, api_key=label_studio.key)


def tasks_in(client, project):
    return {task.data["doc_id"]: task for task in client.tasks.list(project=project)}


def paths(task):
    return [item["value"]["taxonomy"] for each in task.annotations for item in each["result"]]


def test_pushing_again_duplicates_and_overwrites_nothing(
    home, entry, add_records, label_studio, client
):
    add_records([*records(3), {"id": "unreviewed", "text": STARS}])
    first = push(home, OPERATOR, entry, label_studio)
    project = int(first.project_url.rpartition("/")[2])
    assert first.created == 3
    edited = tasks_in(client, project)["r0-1"].annotations[0]
    edited["result"][0]["value"]["taxonomy"] = [["arts"]]
    client.annotations.update(id=edited["id"], result=edited["result"])

    import_taxonomy(home, OPERATOR, "subjects.tsv", TAXONOMY + b"dance\tarts\tDance & <mime>\n")
    entry = find_taxonomy(home)
    for id_ in ("r0-0", "r0-1"):
        reviews.save_review(home, OPERATOR, entry, id_, ["dance", "botany"])
    reviews.save_review(home, OPERATOR, entry, "unreviewed", [])
    second = push(home, OPERATOR, entry, label_studio)

    assert (second.created, second.updated, second.unchanged, second.edited_there) == (1, 1, 1, 1)
    assert {id_: paths(task) for id_, task in tasks_in(client, project).items()} == {
        "r0-0": [[["science", "botany"], ["arts", "dance"]]],
        "r0-1": [[["arts"]]],
        "r0-2": [[["arts", "music"]]],
        "unreviewed": [],
    }
    assert "Dance &amp; &lt;mime&gt;" in client.projects.get(id=project).label_config

    correct_text(home, OPERATOR, "r0-2", 0, "A better title", None)
    assert [push(home, OPERATOR, entry, label_studio).updated for _ in range(2)] == [1, 0]
    assert tasks_in(client, project)["r0-2"].data["title"] == "A better title"

    client.projects.delete(id=project)
    assert push(home, OPERATOR, entry, label_studio).created == 4


def test_the_downloads_import_by_hand(run, home, entry, add_records, label_studio, client):
    add_records([*records(2), {"id": "unread", "text": STARS}])
    propose(home, entry, "unread", [ticked("astronomy")])
    bulk.accept_proposals(home, OPERATOR, entry, [3])
    config = run("export", "label-studio-config").stdout
    project = client.projects.create(title="By hand", label_config=config).id
    client.projects.import_tasks(
        id=project, request=json.loads(run("export", "label-studio", "--automatic").stdout)
    )
    tasks = tasks_in(client, project)
    assert paths(tasks["r0-0"]) == [[["science", "astronomy"]]]
    assert (tasks["unread"].total_annotations, tasks["unread"].total_predictions) == (0, 1)
    variables = {
        "LABEL_STUDIO_URL": label_studio.url + "/",
        "LABEL_STUDIO_API_KEY": label_studio.key,
    }
    assert "2 created" in run("label-studio", "push", **variables).stdout


def test_only_working_settings_are_saved(home, label_studio):
    attempts = [
        (label_studio.url, "wrong", r"^Label Studio refused the token: Invalid token\.$"),
        (label_studio.url + "/nowhere", "key", "does not answer as Label Studio"),
        (f"http://127.0.0.1:{free_port()}", "key", "did not answer"),
        ("localhost:8080", "key", "must look like"),
    ]
    for url, key, message in attempts:
        with pytest.raises(TaggerError, match=message):
            save_server(home, OPERATOR, url, key)
    assert known_server(home, OPERATOR) is None
    save_server(home, OPERATOR, f" {label_studio.url}/", label_studio.key)
    assert known_server(home, OPERATOR) == Server(label_studio.url, label_studio.key)
