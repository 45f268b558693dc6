from dataclasses import replace

import pytest
import torch

from tagger.domain.progress import silent
from tagger.domain.training.runs import Method
from tagger.errors import CancelledError, TaggerError
from tagger.model.fitting import fine_tuning
from tagger.model.fitting.checkpoint import Checkpoint
from tagger.model.fitting.fine_tuning import FineTuning, Recipe, TrainingTask
from tagger.model.training import train

RECIPE = Recipe(0, 0.1, batch=4, epochs=20)


def line_fitting(device, merits=None):
    torch.manual_seed(0)
    network, inputs, seen = torch.nn.Linear(3, 1), torch.randn(16, 3), []

    def loss(rows):
        with device.mixed_precision():
            fitted = network(inputs[rows])[:, 0]
        return (fitted.float() - inputs[rows].sum(1)).square().mean()

    def merit():
        seen.append(network.weight.clone())
        return merits[len(seen) - 1] if merits else -float(loss(torch.arange(16)))

    return TrainingTask("a line", network, [], 0, torch.ones(16), loss, merit), seen


def test_it_stops_after_five_epochs_without_gain_and_restores_the_best(encoders):
    task, seen = line_fitting(encoders.device, [1, 3, 2, 3, 0, 1, 2, 9])
    effort = FineTuning(task, RECIPE, encoders.device, 10).run(None, silent)
    assert (effort.epochs, effort.ended_by) == (7, "patience")
    assert task.network.weight.equal(seen[1])


def test_the_budget_ends_it(encoders):
    effort = FineTuning(line_fitting(encoders.device)[0], RECIPE, encoders.device, 1e-9).run(
        None, silent
    )
    assert (effort.ended_by, effort.epochs) == ("time", 0.5)


def test_a_batch_in_parts_gives_the_same_weights(encoders):
    lessons = [line_fitting(encoders.device)[0] for _ in range(2)]
    for task, at_once in zip(lessons, (None, 3), strict=True):
        torch.manual_seed(0)
        recipe = replace(RECIPE, epochs=2, at_once=at_once, optimiser="sgd")
        FineTuning(task, recipe, encoders.device, 10).run(None, silent)
    assert torch.allclose(*(task.network.weight for task in lessons), atol=1e-5)


def test_running_out_of_memory_shrinks_the_parts_and_gives_the_same_weights(encoders):
    roomy, tight = (line_fitting(encoders.device)[0] for _ in range(2))

    def loss(rows):
        if len(rows) > 1:
            raise torch.OutOfMemoryError
        return tight.loss(rows)

    for task in (roomy, replace(tight, loss=loss)):
        torch.manual_seed(0)
        recipe = replace(RECIPE, epochs=2, optimiser="sgd")
        FineTuning(task, recipe, encoders.device, 10).run(None, silent)
    assert torch.allclose(roomy.network.weight, tight.network.weight, atol=1e-5)


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16, torch.float16])
def test_it_learns_at_each_precision(encoders, precision):
    device = replace(encoders.device, precision=precision)
    task, _ = line_fitting(device)
    FineTuning(task, RECIPE, device, 10).run(None, silent)
    assert task.network.weight[0].tolist() == pytest.approx([1, 1, 1], abs=0.15)


def test_divergence_is_named(encoders):
    recipe = replace(RECIPE, optimiser="sgd", head_rate=1e20)
    with pytest.raises(TaggerError, match="diverged"):
        FineTuning(line_fitting(encoders.device)[0], recipe, encoders.device, 10).run(None, silent)


def same(first, second):
    return all(t.equal(second.network.tensors[name]) for name, t in first.network.tensors.items())


@pytest.mark.parametrize("method", [Method.HPTD, Method.HPTD_PAPER, Method.HAN])
def test_a_resumed_run_ends_where_an_unbroken_one_does(
    context, new_run, tiny, tmp_path, monkeypatch, method
):
    monkeypatch.setattr(fine_tuning, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(fine_tuning, "WORK_PER_SAVING", 0)
    run, steps = new_run(method, tiny["bert"], tmp_path / "checkpoint", minutes=1e6), []
    unbroken = train(context, replace(run, checkpoint_path=None))

    def stop_at_the_seventh(stage, done, total):
        steps.extend([stage] * stage.startswith("Fine-tuning"))
        if len(steps) == 7:
            steps.append("stopped")
            raise CancelledError

    context.progress = stop_at_the_seventh
    with pytest.raises(CancelledError):
        train(context, run)
    monkeypatch.undo()
    assert same(train(context, run), unbroken)
    assert steps[8].endswith("resumed")
    assert not same(train(context, replace(run, request=replace(run.request, seed=1))), unbroken)


def test_a_damaged_or_foreign_checkpoint_is_ignored(tmp_path):
    checkpoint = Checkpoint(tmp_path / "checkpoint", "run")
    checkpoint.save({"steps": 3})
    assert checkpoint.load() == {"steps": 3}
    assert replace(checkpoint, run="other").load() is None
    checkpoint.path.write_bytes(checkpoint.path.read_bytes()[:-40])
    assert checkpoint.load() is None
