from functools import partial
from itertools import permutations

from frenzy_actors.lab import Exercise, Puzzle, every, require, together

from .starters.last_ticket import BoxOffice


def sale(seats: int, **wishes: int) -> None:
    office, got = BoxOffice(seats), dict[str, bool]()

    def buy(name: str) -> None:
        got[name] = office.sell(wishes[name])

    together(**{name: partial(buy, name) for name in wishes})
    sold = sum(wishes[name] for name in wishes if got[name])
    left = seats - sold
    require(left >= 0, "no more seats are sold than there are", f"{sold} were sold, of {seats}")
    for name, wanted in wishes.items():
        text = f"{name} wanted {wanted} and got none, with {left} left"
        require(got[name] or wanted > left, "nobody is turned away while there are enough", text)
    free = office.free()
    require(free == left, "free() says how many are left", f"it says {free}, and {left} are")


def queue(wishes: tuple[int, ...], short_by: int) -> None:
    sale(sum(wishes) - short_by, **{f"buyer_{number}": wish for number, wish in enumerate(wishes, 1)})


exercise = Exercise(
    kind="threads",
    scenarios={
        "one seat for two": partial(sale, 1, ann=1, bob=1),
        "enough for both": partial(sale, 5, ann=2, bob=3),
        "enough for either": partial(sale, 4, ann=3, bob=2),
        "one wants too many": partial(sale, 2, ann=3, bob=1),
        "two seats for three": partial(sale, 2, ann=1, bob=1, cy=1),
    },
    large={f"{seats} seats for five": partial(sale, seats, ann=9, bob=40, cy=1, dee=25, eve=30) for seats in (60, 105)},
    variants=every(queue, wishes=[*permutations((1, 2)), *permutations((1, 2, 3)), (2, 2, 2, 2)], short_by=(0, 1, 3)),
)

puzzle = Puzzle(
    title="The last ticket",
    story="One seat is left, and Ann and Bob both want it. The box office has a lock, and never touches its seats "
    "without it. Send them both to the show.",
    law="No more seats are sold than there are.",
    topic="Check, then act",
    why="The check held the lock, and so did the sale, but it was free in between. The answer of free() was true "
    "when it was given, and stale when it was used.",
    fix="Hold the lock from the check to the sale. A Lock cannot be taken twice, so do not call free() under it.",
    par=12,
)
