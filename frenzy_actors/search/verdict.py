"""What a search found, and how much that is worth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.engine import Engine, Race

MOST_RACES_TOLD = 8
UNTRIED_RACE = "saw a data race, and no run was left to try it"


@dataclass(frozen=True)
class Failure:
    """The first run that failed, after shrinking."""

    #: Counted from 1.
    run: int
    #: The law's number or name, or else a word such as `stuck` or `crash`.
    law: int | str
    #: How many deliveries the shrunk run has.
    deliveries: int
    #: Where it was recorded, if anywhere.
    trace: Path | None
    story: str


@dataclass(frozen=True)
class Search:
    """What a search played, up to and including its first failure."""

    runs: int
    deliveries: int
    failure: Failure | None
    #: True only if every order within the bounds was played, or every state reached, and all passed.
    complete: bool = False
    #: The result in words, with its bounds and assumptions.
    verdict: str = ""
    #: How many distinct states a search by states reached. With no failure, only those after every first start.
    states: int | None = None
    #: The data races that were seen. One alone fails nothing.
    races: tuple[Race, ...] = ()
    #: Why a search that found no failure is no proof. Each reason fits "There is no proof: ...".
    unproved: tuple[str, ...] = ()
    #: The packages whose shared state was watched, besides the user's own code.
    watched: tuple[str, ...] = ()


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a search by states, or the shrinking of a failure. `found` says how far it got."""

    def __init__(self, found: Search) -> None:
        super().__init__(found.verdict)
        self.found = found


def counted(number: int, noun: str, nouns: str = "") -> str:
    return f"{number:,} {noun if number == 1 else nouns or noun + 's'}"


def describe_races(races: Sequence[Race]) -> list[str]:
    """A line for each piece of state, with the lines that race on it."""
    sites: dict[tuple[bool, str], dict[str, None]] = {}
    for race in races:
        sites.setdefault((race.exempt, race.name), {}).update(dict.fromkeys(race.sites))
    lines = [
        f"{'Assumed harmless, as marked: the data race' if exempt else 'Data race'} on {name}, at {', '.join(at)}."
        for (exempt, name), at in sorted(sites.items())
    ]
    hidden = len(lines) - MOST_RACES_TOLD
    return lines if hidden <= 1 else [*lines[:MOST_RACES_TOLD], f"... and {hidden} more, which `races` lists."]


def describe_bounds(engine: Engine[Any], seed: int, assumptions: Sequence[str]) -> list[str]:
    if not engine.lists_bounds:
        return [f"This assumes that {', and that '.join(assumptions)}."] if assumptions else []
    bounds = engine.bounds
    order = "from one actor to another" if bounds.order == "pairwise" else "to one actor"
    if bounds.max_delay == math.inf:
        delay = "after any delay"
    elif bounds.max_delay:
        delay = f"after a delay of up to {bounds.max_delay:g} s"
    else:
        delay = "with no delay, so that a timer never overtakes waiting work"
    limits = [(bounds.lose, "lost"), (bounds.duplicate, "doubled")]
    faults = " and ".join(f"up to {counted(most, 'message')} {fate}" for most, fate in limits if most)
    steps = "" if bounds.max_steps is None else f", up to {counted(bounds.max_steps, 'step')} a run"
    return [
        f"This assumes that the messages {order} arrive in the order in which they were sent, {delay}.",
        f"It played seed {seed}{steps}, with {faults or 'no message lost or doubled'}.",
        *(f"Assumed: {each}" for each in assumptions),
    ]
