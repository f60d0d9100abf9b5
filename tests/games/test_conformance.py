"""What every mode of every game must do. A new one joins by being in the catalogue, and needs a row in LIVELY."""

import math
import threading
from random import Random

import pytest

from frenzy_actors.actors.engine import ActorEngine, actor_bounds
from frenzy_actors.actors.messages import Event
from frenzy_actors.actors.running import start_recording
from frenzy_actors.actors.schedulers.threads import ThreadScheduler
from frenzy_actors.actors.schedulers.virtual import VirtualScheduler
from frenzy_actors.core.options import Options
from frenzy_actors.debugger.timeline import Timeline
from frenzy_actors.games.catalogue import GAMES, named_game
from frenzy_actors.games.cats_vs_mice.endless import Endless
from frenzy_actors.games.cats_vs_mice.game import CatsVsMice
from frenzy_actors.games.cats_vs_mice.level import Entry, Level
from frenzy_actors.games.cats_vs_mice.level import Options as CatsOptions
from frenzy_actors.games.color_wars.cuts.game import Cuts
from frenzy_actors.games.color_wars.game import ColorWars
from frenzy_actors.games.color_wars.rules import Options as ColorWarsOptions
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.rules import Options as FrenzyOptions
from frenzy_actors.games.frenzy.swarm.game import Swarm
from frenzy_actors.games.frenzy.waves.game import Waves
from frenzy_actors.games.kit.board import Pause, Resume
from frenzy_actors.search.sampling import play_sample
from frenzy_actors.search.search import search
from frenzy_actors.trace.reader import Trace
from tests.commands import eventually, in_process_of_its_own
from tests.driving import Table

#: For each game, one in which much happens soon, and a time at which it is in full swing.
LIVELY = {
    "frenzy": (Frenzy(FrenzyOptions(30, motion="mixed", interval_ms=100)), 6.35),
    "color-wars": (ColorWars(ColorWarsOptions(6)), 0.3),
    "cats-vs-mice": (CatsVsMice(CatsOptions(Level("lively", 900, (Entry(0, "sporty", 1), Entry(0.3, "boss", 3))))), 2),
    "frenzy waves": (Waves(FrenzyOptions(30, interval_ms=300)), 2.6),
    "frenzy swarm": (Swarm(FrenzyOptions(20, interval_ms=400, swarm=12)), 2.6),
    "color-wars cuts": (Cuts(ColorWarsOptions(2)), 0.6),
    "cats-vs-mice endless": (Endless(CatsOptions(Level("lively", 900, ()), first_wave=4)), 2),
}


def label(game):
    return game.name if game.mode == "play" else f"{game.name} {game.mode}"


MODES = {label(game): game for entry in GAMES.values() for game in entry.usual_games()}

pytestmark = pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name == "color-wars cuts")) for name in MODES]
)


def subject(name, strategy):
    return ActorEngine(lambda: MODES[name], actor_bounds(Options(strategy=strategy)))


def with_bot(name, seed):
    table = Table(LIVELY[name][0], seed)
    table.scheduler.add("bot", table.game.bot())
    return table


def test_the_same_seed_gives_the_same_run(name):
    assert with_bot(name, 5).until(20).finish() == with_bot(name, 5).until(20).finish()


@pytest.mark.slow
def test_the_laws_hold_and_nothing_gets_stuck_in_random_orders(name):
    runs = {"frenzy": 200, "color-wars": 200, "cats-vs-mice": 60, "cats-vs-mice endless": 20, "frenzy swarm": 40}.get(
        name, 80
    )
    played = [play_sample(subject(name, "mixed"), "mixed", 2026, run) for run in range(1, runs + 1)]
    assert [run.law for run in played] == [None] * runs
    assert sum(any(line.t > line.queued for line in run.lines) for run in played) > runs * 0.8


@pytest.mark.slow
def test_the_laws_hold_in_every_order_of_its_hardest_moments(name):
    found = search(subject(name, "exhaustive"), Options(strategy="exhaustive"))
    assert (found.failure, found.complete) == (None, True)


def test_the_search_draws_scenarios_from_it(name):
    game, random = named_game(MODES[name].name), Random(0)
    assert name in {label(game.scenario(random, long=False).game) for _ in range(20)}


def test_pause_holds_everything_and_play_then_goes_on(name):
    table = with_bot(name, 1).until(LIVELY[name][1]).send(Pause()).wait(1)
    events, sent = len(table.events(Event)), table.scheduler.sent
    table.wait(60)
    assert len(table.events(Event)) == events
    assert table.scheduler.sent < sent + 10  # so a frozen game uses next to no CPU
    assert len(table.send(Resume()).wait(2).events(Event)) > events + 1
    table.finish()


def test_a_run_on_threads_leaves_no_thread_and_replays_in_another_process(name, tmp_path, frenzy):
    game, before, random = LIVELY[name][0], threading.active_count(), Random(3)
    scheduler = ThreadScheduler(game, 7)
    writer = start_recording(tmp_path / "run.jsonl", scheduler, pytest.fail)
    scheduler.add("bot", game.bot())
    twin = Table(game, 7)  # only for its picture of the board, which makes the input a likely one
    scheduler.start()

    def pester():
        scheduler.post("script", *game.random_input(twin.scheduler.cast, random))
        scheduler.post("script", "player", Resume())
        return scheduler.handled > 600

    eventually(pester)
    outcome = scheduler.finish()
    writer.close(outcome.summary)
    assert outcome.ok
    assert threading.active_count() == before
    replayed = in_process_of_its_own("trace", "replay", "run.jsonl", "--json", PYTHONHASHSEED="12345")
    assert (replayed.status, replayed.json) == (0, outcome.summary)
    for tool in (["check"], ["stats"], ["show"], ["why", 300], ["export", "--to", "mermaid"]):
        assert frenzy("trace", tool[0], "run.jsonl", *tool[1:]).status == 0


def test_the_timeline_shows_any_delivery_as_it_was_in_any_order(name, tmp_path, monkeypatch):
    monkeypatch.setattr("frenzy_actors.debugger.rerun.CHECKPOINT_EVERY", 7)
    game, seen = LIVELY[name][0], {}
    scheduler = VirtualScheduler(game, 1)
    scheduler.batch_size = 1
    scheduler.journal.readers.append(
        lambda batch: seen.update({each.n: game.snapshot(scheduler.cast) for each in batch[-1:]})
    )
    writer = start_recording(tmp_path / "run.jsonl", scheduler, pytest.fail)
    scheduler.add("bot", game.bot())
    scheduler.advance(14)
    writer.close(scheduler.finish().summary)
    timeline = Timeline(game, Trace(tmp_path / "run.jsonl"))
    timeline.load(math.inf)
    assert (timeline.loaded, timeline.trouble, len(timeline.lines)) == (True, None, scheduler.journal.count)
    for number in Random(0).sample(sorted(seen), 60):
        assert timeline.snapshot(number) == seen[number]
