"""Frenzy in the window."""

from ..swarm import SwarmScene
from .card import FrenzyCard
from .classic import FrenzyScene

SCENES = {"play": FrenzyScene, "stress": SwarmScene}
CARD = FrenzyCard
