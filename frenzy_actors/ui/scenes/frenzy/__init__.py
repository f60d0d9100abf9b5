"""Frenzy in the window."""

from .card import FrenzyCard
from .classic import FrenzyScene
from .stress import StressScene
from .swarm import SwarmScene
from .waves import WavesScene

SCENES = {"play": FrenzyScene, "waves": WavesScene, "swarm": SwarmScene, "stress": StressScene}
CARD = FrenzyCard
