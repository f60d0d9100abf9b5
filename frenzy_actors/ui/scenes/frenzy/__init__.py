"""Frenzy in the window."""

from .card import FrenzyCard
from .classic import FrenzyScene
from .stress import StressScene
from .waves import WavesScene

SCENES = {"play": FrenzyScene, "waves": WavesScene, "stress": StressScene}
CARD = FrenzyCard
