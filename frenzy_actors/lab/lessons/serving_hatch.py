from functools import partial

from frenzy_actors.lab import Exercise, Puzzle, every, happens, require, together

from .starters.serving_hatch import Hatch

ONCE = "each dish is taken once, the oldest first"


def lunch(size: int, cooks: dict[str, list[str]], waiters: dict[str, int]) -> None:
    hatch, served = Hatch(size), {name: list[str]() for name in waiters}

    def cook(dishes: list[str]) -> None:
        for dish in dishes:
            hatch.put(dish)

    def waiter(name: str) -> None:
        for _ in range(waiters[name]):
            served[name].append(hatch.take())

    threads = {name: partial(waiter, name) for name in waiters}
    together(**threads, **{name: partial(cook, dishes) for name, dishes in cooks.items()})
    made, taken = ([each for dishes in side.values() for each in dishes] for side in (cooks, served))
    require(sorted(map(str, taken)) == sorted(made), ONCE, f"{made} were put, and {taken} were taken")
    for name, got in served.items():
        for dishes in cooks.values():
            in_order = [each for each in dishes if each in got] == [each for each in got if each in dishes]
            require(in_order, ONCE, f"{dishes} were put in that order, and {name} took {got}")


def rush(size: int, cooks: int, dishes: int) -> None:
    """One waiter, who says when it comes for a dish. So it is known how many can have left the hatch."""
    hatch, put, asked = Hatch(size), 0, 0

    def cook() -> None:
        nonlocal put
        for _ in range(dishes):
            hatch.put("soup")
            happens("has put a dish")
            put += 1
            text = f"{put} are in, at most {asked} are out, and its size is {size}"
            require(put - asked <= size, "the hatch never holds more than its size", text)

    def waiter() -> None:
        nonlocal asked
        for _ in range(cooks * dishes):
            happens("comes for a dish")
            asked += 1
            dish = hatch.take()
            require(dish == "soup", ONCE, f"take() returned {dish!r}")

    together(**{f"cook_{number + 1}": cook for number in range(cooks)}, waiter=waiter)


def fills_up(size: int) -> None:
    hatch = Hatch(size)

    def cook() -> None:
        for _ in range(size):
            hatch.put("soup")

    together(cook=cook)


def shift(size: int, cooks: int, waiters: int) -> None:
    """Each cook makes a dish for each waiter."""
    dishes = {f"cook_{cook + 1}": [f"dish {cook + 1}.{each + 1}" for each in range(waiters)] for cook in range(cooks)}
    lunch(size, dishes, {f"waiter_{number + 1}": cooks for number in range(waiters)})


exercise = Exercise(
    kind="threads",
    scenarios={
        "two waiters": partial(lunch, 1, {"cook": ["soup", "pie"]}, {"ann": 1, "bob": 1}),
        "a hatch for two": partial(lunch, 2, {"cook": ["soup", "pie", "tea"]}, {"ann": 3}),
        "one cook in a rush": partial(rush, 1, 1, 2),
        "a hatch for three, and no waiter": partial(fills_up, 3),
    },
    large={
        "three cooks in a rush": partial(rush, 1, 3, 1),
        "two cooks in a rush, and a hatch for two": partial(rush, 2, 2, 3),
        "two cooks and two waiters": partial(lunch, 1, {"cook": ["a", "b"], "chef": ["c", "d"]}, {"ann": 2, "bob": 2}),
        "three waiters": partial(lunch, 2, {"cook": [*"abcd"], "chef": [*"ef"]}, {"ann": 2, "bob": 3, "cy": 1}),
    },
    variants=every(shift, size=(1, 2), cooks=(1, 2, 3), waiters=(1, 2, 3))
    | every(rush, size=(1, 2, 3), cooks=(2, 4), dishes=(2,)),
)

puzzle = Puzzle(
    title="The serving hatch",
    story="The hatch has room for one dish. The cook puts out two, and Ann and Bob each take one. Everything "
    "happens under one lock, and a waiter who finds no dish sleeps until there is one.",
    law="Nobody takes from an empty hatch.",
    topic="If, for while",
    why="A notify says that there was a dish, not that there still is. A woken thread must get the lock back, and "
    "another may get in first.",
    fix="Wait in a while loop, so that you look again after every waking. That goes for the cooks too.",
    par=14,
)
