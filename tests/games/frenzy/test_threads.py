import threading
from random import Random

import pykka

from frenzy_actors.games.frenzy.events import Ate, Moved, Over, Spawned
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.messages import Move, Spawn
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.kit.board import Restart, Restarted
from tests.commands import eventually
from tests.driving import count, on_threads

STILL = 600_000


def thread_names():
    return {thread.name for thread in threading.enumerate()}


def test_each_actor_has_a_thread_and_an_eaten_enemys_ends():
    with on_threads(Frenzy(Options(7, interval_ms=STILL))) as scheduler:
        x, y = eventually(lambda: scheduler.events)[0].cell
        scheduler.post("script", "player", Spawn(((x + 1) % 7, y)))
        eventually(lambda: {"board", "player", "spawner", "enemy-1"} <= thread_names())
        assert len(pykka.ActorRegistry.get_by_class(pykka.ThreadingActor)) == 4
        scheduler.post("script", "player", Move("right"))
        eventually(lambda: "enemy-1" not in thread_names())
    assert scheduler.outcome.summary["consumption"] == 1


def test_a_hundred_deaths_and_restarts_leave_the_thread_count_flat():
    before = threading.active_count()
    sweep = [Spawn((x, y)) for x in range(2) for y in range(2)]  # on so small a board, one click hits the player
    with on_threads(Frenzy(Options(2, interval_ms=STILL))) as scheduler:
        for message in (*sweep, Restart()) * 100:
            scheduler.post("script", "player", message)
        eventually(lambda: count(scheduler, Restarted) == 100)
        eventually(lambda: threading.active_count() <= before + 4 + 3)
    assert (count(scheduler, Over), scheduler.outcome.ok) == (100, True)


def test_the_laws_hold_on_a_crowded_board_with_a_storm_of_input():
    game, random = Frenzy(Options(7, motion="mixed", interval_ms=2)), Random(1)
    with on_threads(game) as scheduler:

        def storm():
            for _ in range(5 * (scheduler.sent - scheduler.handled - scheduler.dropped < 60)):
                cell, step = (random.randrange(7), random.randrange(7)), random.choice(["left", "up"])
                for message in (Spawn(cell), Move(step), Restart()):
                    scheduler.post("script", "player", message)
            return count(scheduler, Moved) > 1500 and count(scheduler, Ate) > 150 and count(scheduler, Over) > 10

        eventually(storm)
    assert count(scheduler, Spawned) > 150
    assert (scheduler.outcome.violations, scheduler.outcome.summary["settled"]) == ([], True)
