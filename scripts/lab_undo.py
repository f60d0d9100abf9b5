"""Times the race lab's undo and moves as a run grows: .venv/bin/python scripts/lab_undo.py"""

import math
import statistics
import time
from collections.abc import Callable

import pykka

from frenzy_actors import Actor, Message, System
from frenzy_actors.actors.engine import ActorEngine
from frenzy_actors.actors.system import SystemProgram
from frenzy_actors.core.choice import Bounds, Choice
from frenzy_actors.debugger.actor_driver import ActorDriver, Opening
from frenzy_actors.debugger.driver import Driver
from frenzy_actors.debugger.move_history import MoveHistory
from frenzy_actors.debugger.thread_driver import ThreadDriver
from frenzy_actors.threads import Case, ThreadEngine, ThreadProgram

LENGTHS, REPEATS = (8, 80, 800), 7


class Count(Message):
    number: int


class Counter(Actor[Count]):
    def on_start(self) -> None:
        self.receive(Count(0))

    def receive(self, message: Count) -> None:
        self.number = message.number
        self.send(self.address, Count(message.number + 1))


class Listener(pykka.ThreadingActor):
    def on_receive(self, message: int) -> None:
        self.number = message


def count_aloud() -> None:
    listener = Listener.start()
    for number in range(1000):
        listener.tell(number)


def own() -> Driver:
    program = SystemProgram(System("count", lambda: {"ann": Counter(), "bob": Counter()}))
    subject = ActorEngine(lambda: program, Bounds(max_delay=math.inf))
    return ActorDriver(subject, subject.cases(0)[0], Opening(lambda letter: False))


def plain() -> Driver:
    return ThreadDriver(ThreadEngine(ThreadProgram(count_aloud)), Case(0, (0.0, 0.0)), ("send",))


def timed(act: Callable[[], None]) -> float:
    began = time.process_time()
    act()
    return (time.process_time() - began) * 1000


def measure(name: str, history: MoveHistory) -> None:
    def move() -> None:
        history.make(Choice(history.picture.offered[0].name))

    for length in LENGTHS:
        moves = [timed(move) for _ in range(length - len(history.moves))][-REPEATS:]
        undos, redos = zip(*[(timed(history.undo), timed(move)) for _ in range(REPEATS)], strict=True)
        undo, onward, redo = map(statistics.median, (undos, moves, redos))
        print(f"{name:<6}{length:>4} steps: undo {undo:.3f} ms, move {onward:.1f} ms, move after undo {redo:.1f} ms")


if __name__ == "__main__":
    measure("own", MoveHistory(own()))
    measure("plain", MoveHistory(plain()))
