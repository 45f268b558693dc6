from tagger.domain.accounts import OPERATOR
from tagger.services.auto_accept import policy
from tagger.services.review import reviews
from tagger.services.training.schedule import Schedule, save_schedule
from tests.support.held_out import measured_model, waiting
from tests.support.servers import eventually, serving


def test_the_worker_keeps_a_promise(home, entry):
    save_schedule(home, OPERATOR, Schedule(enabled=False))
    entry = measured_model(home)
    (id_,) = waiting(home, "sure", 1)
    policy.switch_on(home, OPERATOR, entry, 90, 10)
    with serving(home.folder, TAGGER_TICK_SECONDS="1"):
        tags = eventually(lambda: reviews.view_document(home, entry, id_).automatic)
    assert (tags.labels, tags.author) == (("astronomy",), "(automatic acceptance)")
