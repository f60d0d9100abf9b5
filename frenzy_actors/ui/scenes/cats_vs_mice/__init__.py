"""Cats vs. Mice in the window."""

from .card import CatsCard
from .scene import CatsScene

SCENES = {"play": CatsScene, "endless": CatsScene}
CARD = CatsCard
