import threading
from functools import partial

from frenzy_actors.lab import Exercise, Puzzle, every, happens, require, together

from .starters.notice_board import Door

LAW = "a writer is alone at the board"


def hall(readers: list[str], writers: list[str], visits: int = 1) -> None:
    door, present = Door(), list[str]()

    def visit(name: str) -> None:
        writes = name in writers
        verb = "write" if writes else "read"
        for _ in range(visits):
            (door.start_writing if writes else door.start_reading)()
            happens(f"starts to {verb}")
            others = [each for each in present if writes or each in writers]
            require(not others, LAW, f"{name} started to {verb} while {' and '.join(others)} was there")
            present.append(name)
            happens("walks away")
            present.remove(name)
            (door.stop_writing if writes else door.stop_reading)()

    together(**{name: partial(visit, name) for name in (*readers, *writers)})


def gossip(count: int) -> None:
    """No reader leaves until all are in."""
    door, arrived, everyone_is_in = Door(), 0, threading.Event()

    def reader() -> None:
        nonlocal arrived
        door.start_reading()
        happens("starts to read, and waits there for the other readers")
        arrived += 1
        if arrived == count:
            everyone_is_in.set()
        everyone_is_in.wait()
        door.stop_reading()

    together(**{f"reader_{number + 1}": reader for number in range(count)})


def crowd(readers: int, writers: int, visits: int) -> None:
    hall([f"reader_{each + 1}" for each in range(readers)], [f"writer_{each + 1}" for each in range(writers)], visits)


exercise = Exercise(
    kind="threads",
    scenarios={
        "two readers and a writer": partial(hall, ["ann", "bob"], ["editor"]),
        "two writers": partial(hall, [], ["editor", "clerk"]),
        "two readers who must be there together": partial(gossip, 2),
    },
    large={
        "a reader and a writer, three times each": partial(hall, ["ann"], ["editor"], 3),
        "three readers and two writers": partial(hall, ["ann", "bob", "cy"], ["editor", "clerk"], 2),
        "six readers who must be there together": partial(gossip, 6),
    },
    variants=every(crowd, readers=(1, 2, 3), writers=(1, 2, 3), visits=(1, 2)) | every(gossip, count=(3, 4, 5)),
)

puzzle = Puzzle(
    title="The notice board",
    story="Any number may read the board at once, but the editor must have it alone. So the first reader in locks "
    "the room on behalf of them all, and the last one out unlocks it. Get someone a look at a half-written notice.",
    law="A writer is alone at the board.",
    topic="Readers and writers",
    why="The first reader was counted before it had the room. The second saw that it was not the first, and walked "
    "in on the strength of a lock that no reader held.",
    fix="Keep the count locked until the first reader has the room, so that later readers queue behind it.",
    par=8,
)
