from tagger.model.evaluation.metrics import Outcome
from tagger.services.training.promotion import Contest, decide_promotion

RIGHT, WRONG = Outcome({"a"}, {"a"}), Outcome({"b"}, {"a"})


def promotes(new, live, forced=False, **facts):
    return decide_promotion(Contest(new, live, forced), **facts).promote


def test_a_tie_promotes_and_a_loss_does_not():
    live = [RIGHT] * 30 + [WRONG] * 10
    assert promotes(live, live)
    assert promotes(live[::-1], live)
    assert promotes([RIGHT] * 40, live)
    assert not promotes([WRONG] * 5 + live[5:], live)


def test_three_reviews_cannot_decline_a_model():
    assert promotes([WRONG] * 3, [RIGHT] * 3)
    assert not promotes([WRONG] * 4, [RIGHT] * 4)


def test_force_overrules_a_loss_but_not_a_model_that_was_restored_meanwhile():
    assert promotes([WRONG] * 9, [RIGHT] * 9, forced=True)
    assert not promotes([RIGHT] * 9, [WRONG] * 9, forced=True, rival_is_live=False)
