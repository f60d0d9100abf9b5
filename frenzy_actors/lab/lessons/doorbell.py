from functools import partial

from frenzy_actors.lab import Exercise, Puzzle, every, happens, require, together

from .starters.doorbell import Bell


def delivery(**waits: int) -> None:
    bell, has_come = Bell(), False

    def courier() -> None:
        nonlocal has_come
        happens("comes to the door")
        has_come = True
        bell.ring()

    def resident(times: int) -> None:
        for _ in range(times):
            bell.wait()
            happens("opens the door")
            require(has_come, "wait() returns only once the bell has been rung", "nobody was at the door")

    together(**{name: partial(resident, times) for name, times in waits.items()}, courier=courier)


def house(residents: int, waits: int) -> None:
    delivery(**{f"resident_{number + 1}": waits for number in range(residents)})


exercise = Exercise(
    kind="threads",
    scenarios={
        "one is at home": partial(delivery, ann=1),
        "she listens twice": partial(delivery, ann=2),
        "two are at home": partial(delivery, ann=1, bob=1),
    },
    large={"five are at home": partial(delivery, ann=1, bob=2, cy=1, dee=1, eve=1)},
    variants=every(house, residents=(0, 2, 3, 4, 7), waits=(1, 2)),
)

puzzle = Puzzle(
    title="The doorbell",
    story="Ann is expecting a parcel. If the bell has rung she goes to the door, and if not she dozes until it "
    "does. The courier rings once. Leave the parcel on the step for good.",
    law="Whoever waits for the bell hears it.",
    topic="Lost wake-up",
    why="The bell rang after Ann had looked and before she slept. A notify wakes only those who are asleep just "
    "then, and is not kept for later.",
    fix="Look while you hold the condition's lock. wait() lets go of it and sleeps in one step, so no ring is missed.",
    par=7,
)
