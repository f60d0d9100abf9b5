"""Color Wars in the window."""

from .card import ColorWarsCard
from .scene import ColorWarsScene

SCENES = {"play": ColorWarsScene}
CARD = ColorWarsCard
