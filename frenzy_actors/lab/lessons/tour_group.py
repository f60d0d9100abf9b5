from functools import partial

from frenzy_actors.lab import Exercise, Puzzle, every, happens, require, together

from .starters.tour_group import Gate

LAW = "nobody leaves a room until everyone is done with it"


def tour(rooms: int, *group: str) -> None:
    gate, done = Gate(len(group)), dict.fromkeys(group, 0)

    def tourist(name: str) -> None:
        for room in range(1, rooms + 2):
            happens(f"sees room {room}" if room <= rooms else "goes home")
            behind = [each for each in group if done[each] < room - 1]
            require(not behind, LAW, f"{name} left room {room - 1} before {' and '.join(behind)} had seen it")
            done[name] = room
            if room <= rooms:
                gate.wait()

    together(**{name: partial(tourist, name) for name in group})


def outing(tourists: int, rooms: int) -> None:
    tour(rooms, *(f"tourist_{number + 1}" for number in range(tourists)))


exercise = Exercise(
    kind="threads",
    scenarios={
        "two tourists and two rooms": partial(tour, 2, "ann", "bob"),
        "one tourist": partial(tour, 3, "ann"),
    },
    large={
        "two tourists and five rooms": partial(tour, 5, "ann", "bob"),
        "three tourists and three rooms": partial(tour, 3, "ann", "bob", "cy"),
        "five tourists and two rooms": partial(tour, 2, "ann", "bob", "cy", "dee", "eve"),
    },
    variants=every(outing, tourists=(2, 3, 4, 6), rooms=(1, 2, 3, 4)),
)

puzzle = Puzzle(
    title="The tour group",
    story="Ann and Bob tour two rooms, and one gate serves for both. It opens when the last of them comes, and "
    "shuts when the last has gone through. Split up the group.",
    law="Nobody leaves a room before all have seen it.",
    topic="A reusable barrier",
    why="The gate stays open until the slowest has gone through. A fast thread came round again meanwhile, and "
    "took the last round's opening for its own.",
    fix="Number the rounds. The last to come resets the count and begins a new round, and the others wait for that.",
    par=23,
)
