"""A bot with a person's limits, against which the games' difficulty is tuned. scripts/balance.py plays it."""

from abc import abstractmethod
from collections import deque
from dataclasses import dataclass
from typing import ClassVar

from ...actors.messages import INSTANT, Address, Message
from .board import BOARD, PLAYER, Look
from .bot import Bot, Seen


@dataclass(frozen=True)
class Limits:
    #: How out of date its picture of the opponents is, at the least.
    reaction_seconds: float
    #: Key presses and clicks.
    actions_a_second: float
    #: The share of its inputs that go wrong.
    slips: float


class HumanLimits(Bot[Seen]):
    """Mix this in before a bot. It then chooses as before, but late, slowly and not always as it meant to."""

    limits: ClassVar[Limits]
    _memory: deque[Seen]

    @abstractmethod
    def perceive(self, earlier: Seen, now: Seen) -> Seen:
        """The opponents as they were, and its own pieces as they are: people know what they have done."""

    @abstractmethod
    def slip(self, meant: Message) -> Message:
        """What it sends when its finger slips."""

    def actions_for(self, message: Message) -> int:
        return 1

    def on_start(self) -> None:
        self._memory = deque()
        super().on_start()

    def receive(self, message: Seen) -> None:
        if message.status != "running" or message.paused:
            self._memory.clear()
            super().receive(message)
            return
        limits, memory = self.limits, self._memory
        memory.append(message)
        while len(memory) > 1 and memory[1].at <= message.at - limits.reaction_seconds + INSTANT:
            memory.popleft()
        actions = 0
        for meant in self.choose(self.perceive(memory[0], message)):
            actions += self.actions_for(meant)
            sent = self.slip(meant) if self.random.random() < limits.slips else meant
            self.send_later((actions - 1) / limits.actions_a_second, Address(PLAYER), sent)
        self.send_later(max(1, actions) / limits.actions_a_second, Address(BOARD), Look())
