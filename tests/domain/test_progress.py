import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.domain.progress import Countdown
from tagger.domain.training.runs import CURVE_POINTS, Curve


def test_time_left_goes_by_the_pace_of_the_present_stage():
    clock = [0]
    countdown = Countdown(lambda: clock[0])
    steps = [
        (0, "Loading", 0, None),
        (20, "Loading", 0, None),
        (30, "Resumed", 0.5, None),
        (31, "Resumed", 0.51, None),
        (40, "Resumed", 0.6, pytest.approx(40)),
        (50, "Resumed", 0.1, None),
        (60, "Resumed", 0.4, pytest.approx(20)),
    ]
    for clock[0], stage, fraction, left in steps:
        assert countdown.seconds_left(stage, fraction) == left


@given(st.integers(1, 5000))
def test_a_curve_stays_short_and_each_point_is_the_mean_of_its_steps(steps):
    curve = Curve()
    for step in range(1, steps + 1):
        curve.add_loss(step, step)
    assert min(steps, CURVE_POINTS // 2) <= len(curve.losses) < CURVE_POINTS
    ends = range(curve.stride, steps + 1, curve.stride)
    assert curve.losses == [[end, end - (curve.stride - 1) / 2] for end in ends]
