"""Deals out the games. How they are grouped depends on nothing but their number, so every executor gives one result."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from queue import SimpleQueue

from ..games.frenzy.own.loading import Reference, load_pieces
from .bout import Bout, Code, Game, play
from .entrants import Entrant, find_entrants, read_code
from .ranking import Standing, rank

#: A bot that stalls in each of its first games forfeits the rest, which would each take seconds.
TRIAL_GAMES = 3
#: A process plays at most this many.
BOUT_GAMES = 12
MOST_GAMES = 100_000


def enemy_codes(enemies: Sequence[str]) -> tuple[Code, ...]:
    """One that cannot be used is an error, and no bot's fault."""
    load_pieces(enemies, is_searched=True)
    return tuple(read_code(Reference.of(each)) for each in enemies)


def hold(
    bots: Sequence[str],
    seeds: Sequence[int],
    enemies: Sequence[str],
    executor: Executor,
    progress: Callable[[int, int], None] = lambda done, of: None,
) -> list[Standing]:
    foes = enemy_codes(enemies)
    entrants = find_entrants(bots, executor)
    games: dict[Entrant, dict[int, Game]] = {each: {} for each in entrants}
    trial, rest = seeds[:TRIAL_GAMES], seeds[TRIAL_GAMES:]
    running: dict[Future[list[Game]], tuple[Entrant, Sequence[int]]] = {}
    finished: SimpleQueue[Future[list[Game]]] = SimpleQueue()

    def start(entrant: Entrant, seeds: Sequence[int]) -> None:
        future = executor.submit(play, Bout(entrant.code, foes, tuple(seeds)))
        running[future] = entrant, seeds
        future.add_done_callback(finished.put)

    def forfeit(entrant: Entrant, seeds: Sequence[int], fault: str) -> None:
        games[entrant] |= {seed: Game(seed, 0, (fault,)) for seed in seeds}

    try:
        for entrant in entrants:
            start(entrant, trial) if entrant.fault is None else forfeit(entrant, seeds, entrant.fault)
        while running:
            progress(sum(map(len, games.values())), len(entrants) * len(seeds))
            entrant, asked = running.pop(future := finished.get())
            played = games[entrant]
            played |= {game.seed: game for game in future.result()}
            if left := [seed for seed in asked if seed not in played]:
                start(entrant, left)
            elif asked[-1] == trial[-1] and all(played[seed].stalled for seed in trial):
                forfeit(entrant, rest, "it forfeited the game")
            elif asked[-1] == trial[-1]:
                for first in range(0, len(rest), BOUT_GAMES):
                    start(entrant, rest[first : first + BOUT_GAMES])
    finally:
        for future in running:
            future.cancel()
    return rank({each.name: [games[each][seed] for seed in seeds] for each in entrants})
