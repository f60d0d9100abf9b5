"""Frenzy in the window."""

from ..swarm import SwarmScene
from .card import FrenzyCard
from .classic import FrenzyScene
from .waves import WavesScene

SCENES = {"play": FrenzyScene, "waves": WavesScene, "stress": SwarmScene}
CARD = FrenzyCard
