"""Reviewers, a bulk import and training together. `--load-seconds` says for how long."""

import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from tagger.domain.accounts import OPERATOR, AccountRole
from tagger.domain.jobs import JobState
from tagger.services.jobs import job_list
from tagger.services.library import status_counts
from tagger.services.tagging.worker_report import worker_report
from tests.api.clients import bearer
from tests.faults.checks import Acknowledged, assert_whole, rows, stored_labels
from tests.support.samples import WORDS, json_lines, records
from tests.support.servers import eventually, serving

REVIEWERS, THINKING_SECONDS = 20, 2


def test_twenty_reviewers_an_import_and_training(
    home, add_records, run, request, tmp_path, tiny_encoder
):
    add_records(records(120))
    add_records({"id": row["id"], "text": row["text"]} for row in records(1000, seed=-1))
    desks = [bearer(home, f"desk {number}", AccountRole.REVIEWER) for number in range(REVIEWERS)]
    admin, saved, waits = bearer(home, "admin", AccountRole.ADMIN), {}, []

    def client(headers):
        hooks = {"response": [httpx.Response.raise_for_status]}
        return httpx.Client(base_url=server.url, headers=headers, timeout=120, event_hooks=hooks)

    def review(number):
        chance = random.Random(number)
        with client(desks[number]) as api:
            while time.monotonic() < end:
                id_ = api.post("/api/queue/next", json={"desk": str(number)}).json()["id"]
                api.get("/api/desk/sheet", params={"id": id_})
                time.sleep(chance.uniform(0, THINKING_SECONDS))
                tags, began = [chance.choice(list(WORDS))], time.monotonic()
                # A conflict would mean that two desks were handed one document.
                api.put(f"/api/documents/{id_}/tags", json={"tags": tags, "replaces": 0})
                waits.append(time.monotonic() - began)
                saved[id_] = tags

    def keep_importing():
        seed = 1
        while time.monotonic() < end:
            seed += 1
            new = [{"id": row["id"], "text": row["text"]} for row in records(2000, seed)]
            (tmp_path / "bulk.jsonl").write_bytes(json_lines(new))
            run("add", "bulk.jsonl")
        return 2000 * (seed - 1)

    def keep_training():
        with client(admin) as api:
            while time.monotonic() < end:
                if not job_list.worker_jobs(home):
                    api.post("/api/jobs", json={"kind": "train", "minutes": 1})
                time.sleep(1)

    with (
        serving(home.folder, TAGGER_ENCODER=tiny_encoder) as server,
        ThreadPoolExecutor(30) as pool,
    ):
        end = time.monotonic() + request.config.getoption("--load-seconds")
        imported, training = pool.submit(keep_importing), pool.submit(keep_training)
        list(pool.map(review, range(REVIEWERS)))
        training.result()
        assert imported.result() + 1120 == status_counts.count_documents(home, None).documents
        eventually(lambda: not job_list.worker_jobs(home), 900)
        assert worker_report(home).error == ""
        assert server.log.read_text().splitlines()[1:] == []

    assert saved.items() <= stored_labels(home).items()
    assert rows(home, "SELECT count(*) FROM reviews WHERE NOT imported") == [(len(waits),)]
    assert job_list.count_jobs(home, OPERATOR, [JobState.FAILED]) == 0
    trained = job_list.count_jobs(home, OPERATOR, [JobState.DONE])
    assert trained
    assert_whole(home)
    print(
        f"\n{len(waits):,} reviews, {imported.result():,} records, {trained} trainings. Saving "
        f"took {statistics.median(waits):.2f} s in the median, and {max(waits):.2f} s at most."
    )


def test_a_second_server_is_safe_and_its_worker_takes_over(home, entry, tiny_encoder):
    headers, sent = bearer(home, "desk", AccountRole.REVIEWER), Acknowledged()

    def is_tagged():
        return status_counts.count_documents(home, entry).pending == 0

    with serving(home.folder, TAGGER_ENCODER=tiny_encoder) as first:
        with httpx.Client(base_url=first.url, headers=headers) as client:
            sent.upload_and_review(client, "first")
        eventually(is_tagged)
        with (
            serving(home.folder, TAGGER_ENCODER=tiny_encoder) as second,
            httpx.Client(base_url=second.url, headers=headers, timeout=120) as client,
        ):
            assert client.post("/api/suggestions", json={"text": "Stars"}).is_success
            first.process.kill()
            sent.upload_and_review(client, "second")
            eventually(is_tagged)
    sent.check(home)
    assert_whole(home)
