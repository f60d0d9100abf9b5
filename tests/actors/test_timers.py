import math
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frenzy_actors.actors.messages import Delivery
from frenzy_actors.actors.schedulers.timers import Timers


@pytest.mark.parametrize("near_the_end", [1, 2, 3, 64])
@given(st.lists(st.tuples(st.sampled_from(["add", "add", "pop", "drop"]), st.integers(0, 5)), min_size=20))
def test_timers_come_out_by_time_and_then_by_sending_and_dropped_ones_never(near_the_end, deeds):
    with mock.patch("frenzy_actors.actors.schedulers.timers.NEAR_THE_END", near_the_end):
        check(deeds)


def check(deeds):
    timers, expected = Timers(), []
    for serial, (deed, time) in enumerate(deeds):
        if deed == "add":
            expected.append(Delivery("a", "b", None, time, serial=serial))
            timers.add(time, expected[-1])
            expected.sort(key=lambda timer: timer.due)
        elif deed == "pop":
            assert timers.pop(time) is (expected.pop(0) if expected and expected[0].due <= time else None)
        elif expected:
            expected.pop(time % len(expected)).dropped = True
        assert timers.next_due() == (expected[0].due if expected else math.inf)
    assert timers.pop_all() == expected
