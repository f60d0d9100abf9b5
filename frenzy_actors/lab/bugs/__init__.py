"""Deliberately broken actors: races that people really write in these games.

None shows on a calm schedule. They prove that the search can find what it looks for, and
docs/races.md teaches from them. No game imports this package.
"""

from .check_then_act import CheckThenAct
from .double_spend import DoubleSpend
from .ghost_move import GhostMove
from .junction import Junction
from .late_spawn import LateSpawn

BUGS = {str(game.bug): game for game in (GhostMove, CheckThenAct, LateSpawn, Junction, DoubleSpend)}
