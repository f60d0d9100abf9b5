"""Puts back what a play has left in a class and in its module, so that each finds a lazy singleton unmade."""

import sys
from contextlib import suppress
from operator import is_
from typing import Any

from ..core.origin import Origin, origin_of_module

LARGEST = 1000
_MISSING = object()


class Fresh:
    """It goes one level deep: to the names of the classes and their modules, and to the containers among those."""

    def __init__(self, kind: type) -> None:
        own = (Origin.USER, Origin.INSTALLED)
        classes = [each for each in kind.__mro__ if origin_of_module(each.__module__) in own]
        modules = {sys.modules[each.__module__] for each in classes}
        self._owners = [(each, dict(vars(each))) for each in (*classes, *modules)]
        values = [value for _, names in self._owners for name, value in names.items() if not name.startswith("__")]
        self._boxes: list[tuple[Any, Any]] = [
            (each, each.copy()) for each in values if type(each) in (dict, list, set) and len(each) < LARGEST
        ]

    def restore(self) -> None:
        for owner, before in self._owners:
            now = vars(owner)
            if len(now) != len(before) or not all(map(is_, now.values(), before.values())):
                for name in {*now, *before}:
                    old = before.get(name, _MISSING)
                    is_import = old is _MISSING and type(now.get(name)) is type(sys)
                    if now.get(name, _MISSING) is not old and not name.startswith("__") and not is_import:
                        with suppress(AttributeError, TypeError):
                            delattr(owner, name) if old is _MISSING else setattr(owner, name, old)
        for box, before in self._boxes:
            pairs = (box.values(), before.values()) if type(box) is dict else (box, before)
            if len(box) != len(before) or not all(map(is_, *pairs)):
                box.clear()
                box.extend(before) if type(box) is list else box.update(before)
