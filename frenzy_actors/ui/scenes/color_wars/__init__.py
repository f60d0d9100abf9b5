"""Color Wars in the window."""

from .card import ColorWarsCard
from .cuts import CutsScene
from .scene import ColorWarsScene

SCENES = {"play": ColorWarsScene, "cuts": CutsScene}
CARD = ColorWarsCard
