"""An actor that can give a picture of itself, and so decides how the debugger shows it."""

from collections.abc import Mapping
from typing import Any


class Drawn:
    __slots__ = ()

    def snapshot(self) -> Any:
        """An immutable `Message` that holds all that a view needs."""
        raise NotImplementedError

    def shown_fields(self) -> Mapping[str, str]:
        """Names and values to list in place of its attributes."""
        raise NotImplementedError

    def handler_name(self, message_type: str) -> str | None:
        """The method to break in for a message, if `receive` only passes it on."""
        return None
