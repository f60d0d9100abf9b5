"""Write an enemy or a bot of your own. docs/pieces.md shows how."""

from typing import Final

from .actors.messages import Message
from .games.frenzy.own.actors import Bot, Enemy
from .games.frenzy.own.view import BotView, View
from .games.frenzy.rules import Direction as Step

__all__ = ["DOWN", "LEFT", "RIGHT", "STEPS", "UP", "Bot", "BotView", "Enemy", "Message", "Step", "View"]

LEFT: Final = "left"
RIGHT: Final = "right"
UP: Final = "up"
DOWN: Final = "down"
STEPS: Final[tuple[Step, ...]] = (LEFT, RIGHT, UP, DOWN)
