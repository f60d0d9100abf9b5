import pytest

from frenzy_actors.games.cats_vs_mice.endless import ENDLESS, Endless, EndlessLaws, make_wave
from frenzy_actors.games.cats_vs_mice.events import Ended, Entered, Opened, WaveBegan
from frenzy_actors.games.cats_vs_mice.game import CatsVsMice
from frenzy_actors.games.cats_vs_mice.level_file import built_in
from frenzy_actors.games.kit.board import Restart
from scripts.human_bots import HumanCatsBot
from tests.driving import Table, judge

HP = {"basic": 100, "helmet": 150, "sporty": 80, "boss": 1000}


def arrivals(table):
    return [(event.kind, event.rows) for event in table.events(Entered)]


def test_a_wave_comes_every_25_seconds_and_every_mouse_of_it_enters():
    table = Table(Endless(ENDLESS)).wait(89)
    seed = table.scheduler.cast["spawner"]._seed
    assert table.times(WaveBegan) == [15, 40, 65]
    assert len(arrivals(table)) == sum(len(make_wave(seed, wave)) for wave in (1, 2, 3)) > 5


def test_the_seed_fixes_the_waves_and_a_restart_brings_them_again():
    table = Table(Endless(ENDLESS), seed=1).wait(85)
    first = arrivals(table)
    assert arrivals(table.send(Restart()).wait(85)) == first * 2
    assert arrivals(Table(Endless(ENDLESS), seed=2).wait(85)) != first
    assert table.finish()["wave"] == 3


def test_waves_grow_and_bring_in_each_kind_in_turn():
    waves = [make_wave(1, wave) for wave in range(1, 31)]
    weights = [sum(HP[mouse.kind] for mouse in wave) for wave in waves]
    assert all(earlier < later for earlier, later in zip(weights, weights[5:], strict=False))
    firsts = {kind: next(n for n, wave in enumerate(waves, 1) if any(m.kind == kind for m in wave)) for kind in HP}
    assert firsts == {"basic": 1, "helmet": 4, "sporty": 7, "boss": 10}


def test_doing_nothing_loses_and_the_command_says_in_which_wave(frenzy):
    summary = frenzy("cats-vs-mice", "--endless", "--virtual", "--seed", 1, "--json").json
    assert (summary["status"], summary["wave"] > 3) == ("lost", True)
    assert summary["total"] == summary["beaten"] + len(summary["mice"])
    assert frenzy("cats-vs-mice", "--endless", "--level", 1).status == 2


@pytest.mark.slow
def test_the_human_limited_bot_lasts_five_to_fifteen_minutes():
    table = Table(Endless(ENDLESS))
    table.scheduler.add("bot", HumanCatsBot())
    assert 300 <= table.play_out(901).times(Ended, status="lost")[0] <= 900


@pytest.mark.slow
def test_the_human_limited_bot_needs_a_vacuum_in_level_4_and_wins_it_with_fewer_stars():
    table = Table(CatsVsMice(built_in(4)))
    table.scheduler.add("bot", HumanCatsBot())
    summary = table.play_out().finish()
    used = summary["vacuums"].count(False)
    assert (summary["status"], used > 0, summary["stars"]) == ("won", True, 2 if used <= 2 else 1)


def test_its_law_catches_a_skipped_wave_and_a_win():
    assert judge(EndlessLaws(1), [Opened(0), WaveBegan(1), WaveBegan(2), Opened(0), WaveBegan(1)]) == set()
    assert judge(EndlessLaws(1), [Opened(0), WaveBegan(2)]) == judge(EndlessLaws(1), [Ended("won")]) == {7}
