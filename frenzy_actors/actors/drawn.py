"""An actor that can give a picture of itself, which the debugger shows in place of its fields."""

from typing import Any


class Drawn:
    __slots__ = ()

    def snapshot(self) -> Any:
        """An immutable `Message` that holds all that a view needs."""
        raise NotImplementedError
