"""What must hold after any fault."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field

import httpx

from tagger.domain.accounts import OPERATOR
from tagger.domain.jobs import JobState
from tagger.services.documents import lookup
from tagger.services.jobs import job_list
from tagger.services.review import reviews
from tagger.services.tagging import examples, versions
from tagger.services.tagging.live_models import open_model
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tests.support.samples import STARS, WORDS


@dataclass
class Acknowledged:
    files: dict = field(default_factory=dict)
    reviews: dict = field(default_factory=dict)

    def upload_and_review(self, client, name):
        content, tags = f"{name}. {STARS}".encode(), [list(WORDS)[len(self.files) % len(WORDS)]]
        reply = client.post("/api/documents", files={"file": (f"{name}.txt", content)})
        self.files[id_ := reply.raise_for_status().json()["id"]] = content
        client.put(f"/api/documents/{id_}/tags", json={"tags": tags}).raise_for_status()
        self.reviews[id_] = tags

    def keep_sending(self, url, headers, name):
        """Until the server is gone."""

        def send():
            with (
                suppress(httpx.TransportError),
                httpx.Client(base_url=url, headers=headers) as client,
            ):
                while True:
                    self.upload_and_review(client, f"{name} {len(self.files)}")

        (thread := threading.Thread(target=send)).start()
        return thread

    def check(self, home):
        entry = find_taxonomy(home)
        for id_, content in self.files.items():
            assert (
                lookup.original_path(home, lookup.find_document(home, id_)).read_bytes() == content
            )
        for id_, tags in self.reviews.items():
            assert list(reviews.view_document(home, entry, id_).review.labels) == tags


def stored_labels(home):
    batches = examples.reviewed_documents(
        home, examples.current_review_pks(home, find_taxonomy(home))
    )
    return {each.document.id: list(each.review.labels) for batch in batches for each in batch}


def assert_whole(home):
    """The database, the live model, and one model for each finished job."""
    assert home.database.faults() == []
    entry = find_taxonomy(home)
    assert open_model(home, versions.find_model(home, entry)).combiner is not None
    done = job_list.list_jobs(home, OPERATOR, [JobState.DONE], range(10**6))
    made = [model.version for model in versions.model_history(home, entry) if model.version]
    assert sorted(job.model_version for job in done) == sorted(made)


def rows(home, query):
    with home.database.read() as connection:
        return connection.exec_driver_sql(query).all()
