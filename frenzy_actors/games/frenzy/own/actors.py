"""The classes that a user's enemy or bot derives from.

The board makes the object, but runs none of its code: even `__init__` waits for the first turn, on the piece's own
thread. A piece can act on the game only by its step, since all else that an actor can do is checked or refused here.
"""

import re
import reprlib
import sys
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, ClassVar, NoReturn

import msgspec

from ....actors.actor import Context
from ....actors.foreign import Foreign, GuestCode
from ....actors.messages import END_OF_TIME, Address, Delivery, Message
from ....actors.values import Validator
from ...kit.board import BOARD, PLAYER
from ..messages import Eaten
from ..rules import STEPS, Direction
from .messages import Answer, Said
from .view import BotView, Seen, View

#: What one enemy may send in a turn, or in a second if that is shorter. It ends a quarrel that would fill the run.
MOST_MESSAGES = 100
LARGEST_MESSAGE = 10_000

_ANSWERS: dict[object, Answer] = {step: Answer(step) for step in (*STEPS, None)}
_VIEWS = (View, BotView)
_ENEMY = re.compile(r"enemy-[0-9]{1,12}")
_VALIDATOR = Validator(lambda reason: None)
_VALIDATOR.room = LARGEST_MESSAGE


@dataclass
class Breed(GuestCode):
    """The code of one kind of piece. It is replaced when its file is saved."""

    code: "type[OwnPiece]"

    def hatch(self) -> "OwnPiece":
        piece = object.__new__(self.code)
        piece._breed = self
        return piece

    def up_to_date(self, message: object) -> object:
        """A message that was sent before the file was saved, as one of today's class of that name."""
        ours, theirs = sys.modules[self.code.__module__], sys.modules.get(type(message).__module__)
        if ours is not theirs and getattr(theirs, "__file__", None) == ours.__file__:
            with suppress(AttributeError, TypeError, msgspec.ValidationError):
                return msgspec.convert(message, attrgetter(type(message).__qualname__)(ours), from_attributes=True)
        return message


class OwnPiece(Foreign[Message]):
    _ends_with = Eaten
    _answers_to: ClassVar[Address[Any]]
    _may_stay: ClassVar[bool]

    _breed: Breed
    _has_begun = False
    _sends = 0
    _sends_since = 0.0

    def step(self, view: Any) -> Direction | None:
        raise NotImplementedError

    def hear(self, message: Any) -> None:
        """Override this to take the messages of other enemies. `self.sender` names the one that sent it."""

    def receive(self, message: Message) -> None:
        if type(message) is Eaten:
            super().stop()
            return
        if type(self) is not self._breed.code:
            self.__class__ = self._breed.code  # the file was saved: new ways, and the same state
        context = self._context
        try:
            if not self._has_begun:
                self._has_begun = True
                type(self).__init__(self)
            if type(message) in _VIEWS:
                self._take_turn(message)  # type: ignore[arg-type]
            else:
                self.hear(message.value if type(message) is Said else self._breed.up_to_date(message))
        finally:
            if self._context is not context:
                self._context = context
                raise AttributeError("self._context is a part of the actor: choose another name")

    def _take_turn(self, view: View) -> None:
        self._allowance = view.seconds
        self._sends = 0
        step = self.step(view)
        if not (step in STEPS if type(step) is str else step is None and self._may_stay):
            steps = "LEFT, RIGHT, UP, DOWN or None" if self._may_stay else "LEFT, RIGHT, UP or DOWN"
            raise TypeError(f"step returned {reprlib.repr(step)}, and not {steps}")
        Foreign.send(self, self._answers_to, _ANSWERS[step])

    def send(self, to: Seen | Address[Any] | str, message: object) -> None:
        """Send an enemy a `Message`, or a value made of numbers, text and tuples. It arrives in `hear`."""
        self._post(self._context, to, message, None)

    def send_later(self, seconds: float, to: Seen | Address[Any] | str, message: object) -> None:
        if not 0 <= seconds < END_OF_TIME:
            raise ValueError(f"a message cannot be sent {seconds!r} s later")
        self._post(self._context, to, message, self._context.now + float(seconds))

    def _post(self, context: Context, to: object, message: object, due: float | None) -> None:
        name = getattr(to, "name", to)
        if context.delivery is None:
            raise TypeError("a piece can send only from step or hear, on its own thread")
        if self._may_stay or type(name) is not str or not _ENEMY.fullmatch(name):
            raise TypeError(f"only enemies send, and only to one of view.enemies or its name, not {reprlib.repr(name)}")
        if context.now > self._sends_since + 1:
            self._sends, self._sends_since = 0, context.now
        self._sends += 1
        if self._sends > MOST_MESSAGES:
            raise RuntimeError(f"it sent more than {MOST_MESSAGES} messages in one turn")
        is_own = isinstance(message, Message) and type(message) not in (Eaten, *_VIEWS)
        delivery = Delivery(context.name, name, message if is_own else Said(message), due)
        _VALIDATOR.message(delivery)
        if not self._is_hushed:
            context.outbox = [*(context.outbox or ()), delivery]

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError("a piece cannot stop, spawn or announce: only the board does that")

    stop = spawn = announce = _refuse


class Enemy(OwnPiece):
    """Derive from this, and write `step`. Each enemy is an actor of its own."""

    _answers_to = Address(BOARD)
    _may_stay = False

    def step(self, view: View) -> Direction:
        """The step to show as an arrow now, and to make at the next turn.

        This one stands in where the user's file is not at hand, as when a trace is played on.
        """
        return view.toward(None)


class Bot(OwnPiece):
    """Derive from this, and write `step`. It plays in place of a person."""

    _answers_to = Address(PLAYER)
    _may_stay = True

    def step(self, view: BotView) -> Direction | None:
        """The step to make now, or None to stay. This one stands in, and leaves the keys to a person."""
        return None
