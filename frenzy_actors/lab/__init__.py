"""The race lab: puzzles in which the player is the scheduler, and exercises in which a student fixes the race.

The names below are the public interface for writing a lesson, and the lessons in lessons/ use nothing else.
"""

from ..actors.actor import Cast
from .interface import Exercise, Puzzle, every
from .threads import happens, require, together
from .witness import Objected, Sender, Witness

__all__ = ["Cast", "Exercise", "Objected", "Puzzle", "Sender", "Witness", "every", "happens", "require", "together"]
