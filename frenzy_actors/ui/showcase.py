"""Each game's scenes and menu card, which its folder in scenes/ names as `SCENES` and `CARD`."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

from ..games.catalogue import FOLDERS, GAMES
from .card import Card
from .lab.card import LabCard
from .saves import Saves
from .scene import AnyScene

_FOLDERS = [importlib.import_module(f".scenes.{folder}", __package__) for folder in FOLDERS]

#: By a game's name and mode.
SCENES: dict[tuple[str, str], Callable[[Any], AnyScene]] = {
    (name, mode): scene for name, folder in zip(GAMES, _FOLDERS, strict=True) for mode, scene in folder.SCENES.items()
}

#: The menu's cards, from the left.
CARDS: list[Callable[[Saves], Card]] = [*(folder.CARD for folder in _FOLDERS), partial(LabCard, scenes=SCENES)]
