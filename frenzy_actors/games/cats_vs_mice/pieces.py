"""The cats, the mice, the vacuums and the spawner. Each decides from what the board shows it."""

from abc import abstractmethod
from typing import assert_never

from ...actors.actor import Actor
from ..kit.rounds import Answer
from . import rules
from .level import Entry, Level
from .messages import Arrivals, Bite, Cook, Lane, Leave, Pounce, Prompt, Sweep, Throw, Touching, Wait, Walk


class Mouse(Actor[Lane | Touching | Leave]):
    """Walks up to a cat, and bites it at once and then every 3 s."""

    def __init__(self) -> None:
        super().__init__()
        self._victim: str | None = None
        self._ready = 0

    def receive(self, message: Lane | Touching | Leave) -> None:
        match message:
            case Lane():
                self.reply(Walk(message.speed if message.gap is None else min(message.speed, message.gap)))
            case Touching() if message.cat != self._victim or message.beat >= self._ready:
                self._victim = message.cat
                self._ready = message.beat + rules.BITE_BEATS
                self.reply(Bite(message.cat))
            case Touching():
                self.reply(Wait())
            case Leave():
                self.stop()
            case _:
                assert_never(message)


class Prompted(Actor[Prompt | Leave]):
    """A cat or a vacuum: answers each prompt with what it does."""

    def __init__(self, beat: int = 0) -> None:
        super().__init__()
        self.last_acted = beat

    @abstractmethod
    def decide(self, prompt: Prompt) -> Answer: ...

    def receive(self, message: Prompt | Leave) -> None:
        match message:
            case Prompt():
                self.reply(self.decide(message))
            case Leave():
                self.stop()
            case _:
                assert_never(message)


class Chef(Prompted):
    def decide(self, prompt: Prompt) -> Answer:
        if prompt.beat < self.last_acted + rules.COOK_BEATS:
            return Wait()
        self.last_acted = prompt.beat
        return Cook()


class Thrower(Prompted):
    def decide(self, prompt: Prompt) -> Answer:
        if prompt.beat < self.last_acted + rules.THROW_BEATS or not prompt.mouse:
            return Wait()
        self.last_acted = prompt.beat
        return Throw()


class Sleeper(Prompted):
    def decide(self, prompt: Prompt) -> Answer:
        return Pounce() if prompt.mouse else Wait()


class Vacuum(Prompted):
    """Waits for a mouse, and then drives on to the end."""

    _started = False

    def decide(self, prompt: Prompt) -> Answer:
        if self._started:
            return Sweep(rules.VACUUM_SPEED)
        self._started = prompt.mouse
        return Sweep(0) if prompt.mouse else Wait()


BEHAVIOURS: dict[str, type[Prompted]] = {"cook": Chef, "throw": Thrower, "pounce": Sleeper}


class Spawner(Actor[Prompt]):
    """Runs the level's schedule."""

    def __init__(self, level: Level) -> None:
        super().__init__()
        self._schedule: dict[int, list[Entry]] = {}
        for entry in level.mice:
            self._schedule.setdefault(rules.beats(entry.at), []).append(entry)

    def receive(self, message: Prompt) -> None:
        self.reply(Arrivals(tuple(self._schedule.get(message.beat, ()))))
