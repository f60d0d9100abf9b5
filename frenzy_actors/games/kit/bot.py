"""The built-in players' shared loop: look, act, wait a moment, look again."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, TypeVar

from ...actors.actor import Actor
from ...actors.messages import Address, Message
from .board import BOARD, PLAYER, BoardSnapshot, Look

Seen = TypeVar("Seen", bound=BoardSnapshot)

#: How long a bot leaves the end of a game on show before it goes on.
END_SCREEN_SECONDS = 2.5


class Bot(Actor[Seen]):
    """Sees only snapshots, and sends only the input that a person could."""

    reaction_seconds: ClassVar[float]
    #: Whether it plays on after a game has ended.
    plays_on = True

    @abstractmethod
    def choose(self, snapshot: Seen) -> Sequence[Message]:
        """The input to send while the game runs."""

    @abstractmethod
    def go_on(self, snapshot: Seen) -> Message | None:
        """The input to send after the game has ended."""

    def on_start(self) -> None:
        self.send(Address(BOARD), Look())

    def receive(self, message: Seen) -> None:
        wait = self.reaction_seconds
        if message.status != "running":
            if self.plays_on and (again := self.go_on(message)) is not None:
                self.send_later(END_SCREEN_SECONDS, Address(PLAYER), again)
                wait += END_SCREEN_SECONDS
        elif not message.paused:
            for choice in self.choose(message):
                self.send(Address(PLAYER), choice)
        self.send_later(wait, Address(BOARD), Look())
