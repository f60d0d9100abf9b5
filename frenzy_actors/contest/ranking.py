"""From scores to a table: means, intervals, and which differences are more than chance."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, stdev

from .bout import Game

#: Student's t at 97.5%, by degrees of freedom. Past these a series is as good.
_T = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447)


@dataclass(frozen=True)
class Standing:
    """One bot's row of the table."""

    bot: str
    mean: float
    #: The mean's 95% interval. One game gives none.
    low: float | None
    high: float | None
    #: In the order of the seeds.
    scores: tuple[int, ...]
    faults: int
    first_fault: str | None
    #: The first fault of a user's enemy in its games. One that is taken off makes a game easier.
    enemy_fault: str | None
    #: The seeds of its best game and its worst.
    best: int
    worst: int
    #: The bots that it is better than: game by game, the 95% interval of the difference is above zero.
    beats: tuple[str, ...]


def rank(played: Mapping[str, Sequence[Game]]) -> list[Standing]:
    """Best first. Each bot's games are in the same order."""
    scores = {bot: tuple(game.score for game in games) for bot, games in played.items()}
    order = sorted(played, key=lambda bot: -fmean(scores[bot]))

    def standing(bot: str) -> Standing:
        games = played[bot]
        low, high = interval(scores[bot]) or (None, None)
        faults = [fault for game in games for fault in game.faults]
        return Standing(
            bot=bot,
            mean=fmean(scores[bot]),
            low=low,
            high=high,
            scores=scores[bot],
            faults=len(faults),
            first_fault=faults[0] if faults else None,
            enemy_fault=next(filter(None, (game.enemy_fault for game in games)), None),
            best=max(games, key=lambda game: game.score).seed,
            worst=min(games, key=lambda game: game.score).seed,
            beats=tuple(other for other in order if _is_better(scores[bot], scores[other])),
        )

    return list(map(standing, order))


def interval(values: Sequence[float]) -> tuple[float, float] | None:
    if len(values) < 2:
        return None
    margin = _t(len(values) - 1) * stdev(values) / math.sqrt(len(values))
    return fmean(values) - margin, fmean(values) + margin


def _is_better(ours: Sequence[int], theirs: Sequence[int]) -> bool:
    found = interval([one - other for one, other in zip(ours, theirs, strict=True)])
    return found is not None and found[0] > 0


def _t(freedom: int) -> float:
    if freedom <= len(_T):
        return _T[freedom - 1]
    z = NormalDist().inv_cdf(0.975)
    terms = (z, (z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384)
    return sum(term / freedom**power for power, term in enumerate(terms))
