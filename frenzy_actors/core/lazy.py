"""Python 3.15's `lazy import` leaves a placeholder among a module's globals, which the first use replaces."""

import types
from typing import Any

_PLACEHOLDER = getattr(types, "LazyImportType", None)


def resolve(names: dict[str, Any], name: str) -> None:
    """Do the import now, if this global still waits for one. Reading the dictionary would not."""
    if type(value := names.get(name)) is _PLACEHOLDER:
        names[name] = value.resolve()  # type: ignore[union-attr]
