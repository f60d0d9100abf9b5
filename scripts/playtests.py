"""The bots' games behind balance.py. The figures depend on the seeds alone, and not on the machine."""

import argparse
import statistics
from collections.abc import Callable
from typing import Any

from human_bots import HumanCatsBot, HumanSwarmBot, HumanWavesBot

from frenzy_actors.actors.schedulers.virtual import VirtualScheduler
from frenzy_actors.games.cats_vs_mice.bot import CatsBot
from frenzy_actors.games.cats_vs_mice.endless import ENDLESS, Endless
from frenzy_actors.games.cats_vs_mice.game import CatsVsMice
from frenzy_actors.games.cats_vs_mice.level_file import built_in
from frenzy_actors.games.cats_vs_mice.rules import LEVELS
from frenzy_actors.games.frenzy.rules import DEFAULT_SIZE, Options
from frenzy_actors.games.frenzy.swarm.bot import SwarmBot
from frenzy_actors.games.frenzy.swarm.game import Swarm, swarm_options
from frenzy_actors.games.frenzy.swarm.rules import LAST_STAGE
from frenzy_actors.games.frenzy.waves.bot import WavesBot
from frenzy_actors.games.frenzy.waves.game import Waves
from frenzy_actors.games.kit.arcade import Arcade
from frenzy_actors.games.kit.bot import Bot

LONGEST_SECONDS = 1800


def play(game: Arcade, bot: Bot[Any], seed: int) -> dict[str, Any]:
    stepper = VirtualScheduler(game, seed)
    bot.plays_on = False
    stepper.add("bot", bot)
    stepper.advance(LONGEST_SECONDS, lambda: game.ended(stepper.cast))
    outcome = stepper.finish()
    if not outcome.ok:
        raise SystemExit(f"{game.title}, seed {seed}: {outcome.failure or outcome.violations[0].text}")
    return dict(outcome.summary)


def as_time(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def endless_table(game: Arcade, bots: dict[str, Callable[[], Bot[Any]]], games: int) -> None:
    print(f"\n{game.title}, seeds 1 to {games}\n")
    print(
        "| Bot | Median time | Middle half | Shortest | Longest | Median wave | Lost within 30:00 |\n"
        + "|---" * 7
        + "|"
    )
    for name, make in bots.items():
        results = [play(game, make(), seed) for seed in range(1, games + 1)]
        times = [each["seconds"] for each in results]
        low, median, high = map(as_time, statistics.quantiles(times))
        wave = statistics.median_low(each["wave"] for each in results)
        lost = sum(each["status"] != "running" for each in results)
        extremes = f"{as_time(min(times))} | {as_time(max(times))}"
        print(f"| {name} | {median} | {low} to {high} | {extremes} | {wave} | {lost} of {games} |", flush=True)


def waves(games: int | None) -> None:
    bots: dict[str, Callable[[], Bot[Any]]] = {
        "Human-limited": lambda: HumanWavesBot(DEFAULT_SIZE),
        "`--bot`": lambda: WavesBot(DEFAULT_SIZE),
    }
    endless_table(Waves(Options(DEFAULT_SIZE)), bots, games or 100)


def swarm(games: int | None) -> None:
    games = games or 30
    game = Swarm(swarm_options())
    print(f"\n{game.title}, seeds 1 to {games}\n")
    print("| Bot | Median time | Shortest | Reached the last stage | Won | Median score | Best |\n" + "|---" * 7 + "|")
    for name, make in (("Human-limited", HumanSwarmBot), ("`--bot`", SwarmBot)):
        results = [play(game, make(game.options.size), seed) for seed in range(1, games + 1)]
        times = [each["seconds"] for each in results]
        scores = [each["score"] for each in results]
        cells = (
            name,
            as_time(statistics.median(times)),
            as_time(min(times)),
            sum(each["stage"] == LAST_STAGE for each in results),
            sum(each["status"] == "won" for each in results),
            f"{statistics.median_low(scores):,}",
            f"{max(scores):,}",
        )
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


def endless(games: int | None) -> None:
    endless_table(Endless(ENDLESS), {"Human-limited": HumanCatsBot, "`--bot`": CatsBot}, games or 10)


def levels(games: int | None) -> None:
    games = games or 10
    print(f"\nCats vs. Mice, the human-limited bot, seeds 1 to {games}\n")
    print("| Level | Won | Won, and needed a vacuum | Median vacuums used |\n" + "|---" * 4 + "|")
    for level in range(1, LEVELS + 1):
        results = [play(CatsVsMice(built_in(level)), HumanCatsBot(), seed) for seed in range(1, games + 1)]
        wins = [each for each in results if each["status"] == "won"]
        needed = sum(not all(each["vacuums"]) for each in wins)
        used = statistics.median_low(each["vacuums"].count(False) for each in results)
        print(f"| {level} | {len(wins)} | {needed} | {used} |", flush=True)


TABLES = {"waves": waves, "swarm": swarm, "endless": endless, "levels": levels}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="balance.py", description=__doc__)
    parser.add_argument("table", nargs="?", choices=TABLES, help="only this table")
    parser.add_argument("--games", type=int, choices=range(2, 1001), metavar="N", help="games for each row")
    arguments = parser.parse_args()
    for name in [arguments.table] if arguments.table else TABLES:
        TABLES[name](arguments.games)
