from functools import partial

from frenzy_actors.lab import Exercise, Puzzle, every, require, together

# When a file is marked, this name stands for the student's class.
from .starters.tip_jar import Jar


def shift(emptyings: int = 0, **tips: list[int]) -> None:
    jar, taken = Jar(), list[int]()

    def waiter(coins: list[int]) -> None:
        for each in coins:
            jar.add(each)

    def owner() -> None:
        for _ in range(emptyings):
            taken.append(jar.empty())

    threads = {name: partial(waiter, coins) for name, coins in tips.items()}
    together(**threads, **({"owner": owner} if emptyings else {}))
    taken.append(jar.empty())
    given = sum(map(sum, tips.values()))
    require(sum(taken) == given, "every coin comes out once", f"{given} went in, and {sum(taken)} came out")


def night(waiters: int, tips: int, emptyings: int) -> None:
    shift(emptyings, **{f"waiter_{number}": [number] * tips for number in range(1, waiters + 1)})


exercise = Exercise(
    kind="threads",
    scenarios={
        "a tip each": partial(shift, ann=[2], bob=[3]),
        "the owner empties it": partial(shift, 1, ann=[5, 5]),
        "two tips each": partial(shift, ann=[1, 10], bob=[100, 1000]),
        "two waiters and the owner": partial(shift, 1, ann=[4], bob=[4]),
    },
    large={"a busy night": partial(shift, 3, ann=[1, 2, 3], bob=[7, 7, 7], cy=[20], dee=[50, 9])},
    variants=every(night, waiters=(2, 3, 4), tips=(1, 2), emptyings=(0, 1, 2)),
)

puzzle = Puzzle(
    title="The tip jar",
    story="Each column is a thread, and none runs a line until you say so. Ann drops 2 coins into the jar, and Bob "
    "drops 3. The jar is counted when both are done. Make it come up short.",
    law="Every coin comes out of the jar.",
    topic="Lost update",
    why="Both threads read 0 before either wrote, so the second write wiped out the first. Writing += changes "
    "nothing, since that too is a read and then a write.",
    fix="Hold one lock from the read to the write, in every method that touches the coins.",
    par=4,
)
