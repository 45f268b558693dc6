from tagger.domain.accounts import OPERATOR
from tagger.domain.documents import Text
from tagger.domain.jobs import JobKind
from tagger.domain.taxonomy.concepts import Muted
from tagger.domain.taxonomy.edits import Add, Describe, Merge, Move, Reinstate, Retire
from tagger.domain.training.runs import Method, TrainingRequest
from tagger.services.jobs.running import run_job
from tagger.services.tagging.live_models import LiveModels
from tagger.services.training import requests
from tagger.services.training.run import run_training
from tests.support.editing import edit, subjects
from tests.support.samples import SHIPS, STARS, records


def test_a_trained_model_follows_every_kind_of_edit(home, entry, add_records):
    add_records(records(72))
    job = requests.request_job(home, OPERATOR, entry, TrainingRequest(JobKind.TRAIN, force=True))
    assert run_job(home, job.pk, run_training).method is Method.HPTD
    live = LiveModels(home)

    def after(*edits, text=SHIPS):
        edit(home, *edits)
        (tags,) = live.suggester(subjects(home)).suggest([Text("", text)])
        return {tag.id for tag in tags if tag.selected}, {tag.id for tag in tags}

    assert after(Describe("shelf-a", label="Shelf 1"))[0] == {"local", "shelf-a"}
    # Nothing but the merged concept's reviews speaks for this one.
    added = Add("Collection C", "acoustics", id="c")
    assert after(added, Move("c", ["local"]), Merge("shelf-a", "c"))[0] == {"local", "c"}
    deeper = [Add("Store", "acoustics", id="store"), Move("c", ["store"])]
    assert after(*deeper)[0] == {"c", "store", "acoustics", "science", "music", "arts"}
    assert "c" not in after(Retire("c"))[1]
    assert after(Reinstate("shelf-a"))[0] == {"local", "shelf-a"}

    assert "shelf-a" not in after(Describe("shelf-a", muted=Muted.CONCEPT))[1]
    assert after(Describe("science", muted=Muted.CONCEPT), text=STARS)[0] == {
        "science",
        "astronomy",
    }
    listed = after(Describe("science", muted=Muted.BRANCH), text=STARS)[1]
    assert listed.isdisjoint({"science", "astronomy", "botany", "acoustics", "store"})
