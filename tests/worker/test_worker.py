import pytest

from tagger.domain.accounts import OPERATOR, SCHEDULER
from tagger.domain.jobs import JobState
from tagger.services.intake import store_file
from tagger.services.library import status_counts
from tagger.services.review import reviews
from tagger.services.tagging import versions
from tagger.services.tagging.worker_report import worker_report
from tagger.services.training import requests
from tagger.services.training.schedule import Schedule, save_schedule
from tests.support.samples import STARS, pdf, records
from tests.support.servers import TAGGER, eventually, free_port, is_gone, serving
from tests.worker.catching import while_a_job_runs

pytestmark = pytest.mark.databases


def test_scheduled_training_and_reading_survive_kills(home, entry, add_records, tiny_encoder):
    add_records(records(60))
    variables = {"TAGGER_ENCODER": tiny_encoder, "TAGGER_TICK_SECONDS": "1"}
    with serving(home.folder, **variables) as server, while_a_job_runs(home):
        family = server.family()
        server.process.kill()
        eventually(lambda: all(map(is_gone, family)), 30)
    assert requests.latest_job(home, entry).state is JobState.RUNNING

    with serving(home.folder, **variables) as server:
        eventually(lambda: requests.latest_job(home, entry).state is not JobState.RUNNING)
        job = requests.latest_job(home, entry)
        assert (job.state, job.requested_by) == (JobState.DONE, SCHEDULER.name)
        assert [model.method for model in versions.model_history(home, entry)] == ["hptd", "quick"]

        for number in range(20):
            store_file.add_file(home, OPERATOR, f"{number}.pdf", pdf(f"{number}. {STARS}"))
        (worker,) = server.running("tagger.worker.main")
        worker.kill()
        eventually(lambda: status_counts.count_documents(home, entry).pending == 0)
    assert status_counts.count_documents(home, entry).to_review == 20


@pytest.mark.databases("sqlite")
def test_a_failed_download_says_what_to_do_and_files_are_still_read(home, entry, tmp_path):
    store_file.add_file(home, OPERATOR, "stars.txt", STARS.encode())
    offline = {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}", "HF_HOME": str(tmp_path / "hub")}
    with serving(home.folder, TAGGER, **offline):
        assert "set TAGGER_ENCODER" in eventually(lambda: worker_report(home).error)
        eventually(lambda: status_counts.count_documents(home, entry).to_review == 1)


@pytest.mark.databases("sqlite")
def test_imported_reviews_reach_the_end_of_the_queue(home, entry, add_records, tiny_encoder):
    save_schedule(home, OPERATOR, Schedule(enabled=False))
    add_records({"id": f"d{number}", "text": f"Entry {number}"} for number in range(12))
    with serving(home.folder, TAGGER_ENCODER=tiny_encoder, TAGGER_TICK_SECONDS="1"):
        first = eventually(lambda: reviews.view_document(home, entry, "d11").proposal)
        add_records(records(20))
        eventually(lambda: reviews.view_document(home, entry, "d11").proposal.pk > first.pk)
    assert requests.latest_job(home, entry) is None


def test_a_correction_reaches_a_waiting_copy_and_changes_no_reviewed_document(
    home, entry, add_records
):
    texts = {"first": STARS, "copy": f"{STARS} Reprinted."}
    add_records([{"id": id_, "text": text} for id_, text in texts.items()])

    def ticked(id_):
        proposal = reviews.view_document(home, entry, id_).proposal
        return proposal and {tag.id for tag in proposal.suggestions if tag.selected}

    with serving(home.folder):
        assert eventually(lambda: ticked("copy")) == {"science", "astronomy"}
        reviews.save_review(home, OPERATOR, entry, "first", ["painting"])
        eventually(lambda: ticked("copy") == {"arts", "painting"})
        assert ticked("first") == {"science", "astronomy"}
