import pytest

from frenzy_actors.actors.schedulers import clock


def test_the_clock_skips_all_but_a_quarter_second_of_a_gap(monkeypatch):
    wall = [100.0]
    monkeypatch.setattr(clock, "perf_counter_ns", lambda: round(wall[0] * 1e9))
    run = clock.Clock()
    wall[0] += 5
    assert run.now() == 0
    run.tick()
    wall[0] += 0.1
    run.tick()
    assert run.now() == 0.1
    wall[0] += 60
    assert run.now() == 0.35
    run.tick()
    wall[0] += 0.05
    assert run.now() == 0.4
    assert run.wall_seconds(0.1, 0.4) == pytest.approx(60.05)
    assert run.wall_seconds(0.0, 0.1) == pytest.approx(0.1)


def test_a_clock_may_start_at_a_later_time(monkeypatch):
    wall = [100.0]
    monkeypatch.setattr(clock, "perf_counter_ns", lambda: round(wall[0] * 1e9))
    run = clock.Clock(start=7.5)
    wall[0] += 5
    assert run.now() == 7.5
    run.tick()
    wall[0] += 0.1
    assert (run.now(), run.skips) == (7.6, [])
