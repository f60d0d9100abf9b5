"""Each game's scenes and menu card, which its folder here names as `SCENES` and `CARD`."""

import importlib
from collections.abc import Callable
from typing import Any

from ...games.catalogue import FOLDERS, GAMES
from ..store.saves import Saves
from .kit.card import Card
from .kit.scene import AnyScene

_FOLDERS = [importlib.import_module(f".{folder}", __package__) for folder in FOLDERS]

#: By a game's name and mode.
SCENES: dict[tuple[str, str], Callable[[Any], AnyScene]] = {
    (name, mode): scene for name, folder in zip(GAMES, _FOLDERS, strict=True) for mode, scene in folder.SCENES.items()
}

GAME_CARDS: list[Callable[[Saves], Card]] = [folder.CARD for folder in _FOLDERS]
