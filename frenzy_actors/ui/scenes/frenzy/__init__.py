"""Frenzy in the window."""

from .card import FrenzyCard
from .classic import FrenzyScene
from .swarm import SwarmScene
from .waves import WavesScene

SCENES = {"play": FrenzyScene, "waves": WavesScene, "stress": SwarmScene}
CARD = FrenzyCard
