"""What users' pieces and their board say to each other, besides the view."""

from typing import Any

from ....actors.messages import Message
from ..rules import Direction


class Answer(Message):
    """A piece to the board. Only a bot may stay."""

    step: Direction | None


class Ask(Message):
    """The board to itself: it is time to show this piece its view."""

    name: str


class Said(Message):
    """One of a pack to another: a plain value, such as a string, in place of a message."""

    value: Any


class Reloaded(Message):
    """The runtime to the board: a piece's file was saved, and this is how that went."""

    text: str
