"""Values in a few words, as the debugger and the lab show them. describe.py has the stricter form for a trace."""

import enum
from collections.abc import Collection
from itertools import islice

import msgspec

from .describe import describe


class Name(msgspec.Struct, frozen=True, gc=False):
    """A value that is shown as the name alone."""

    name: str


def shown(value: object, depth: int = 2, most: int = 6) -> str:
    """A value in a few words, with no memory address in them."""
    if isinstance(value, Name):
        return value.name
    if isinstance(value, str):
        return value[: 20 * most] or '""'
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, msgspec.Struct):
        inside = (shown(getattr(value, name), depth - 1, most) for name in value.__struct_fields__[:most])
        return f"{type(value).__name__}({', '.join(inside) if depth > 0 else '...'})"
    if type(value) in (list, tuple, set, dict) and depth > 0:
        assert isinstance(value, Collection)
        parts = [shown(each, depth - 1, most) for each in islice(value, most)]
        if isinstance(value, dict):
            parts = [f"{key}: {shown(each, depth - 1, most)}" for key, each in zip(parts, value.values(), strict=False)]
        text = ", ".join([*(sorted(parts) if isinstance(value, set) else parts), *["..."] * (len(value) > most)])
        return f"{{{text}}}" if isinstance(value, set | dict) else f"[{text}]"
    if depth > 1 and type(value).__repr__ is object.__repr__ and not isinstance(value, enum.Enum):
        public = [(key, each) for key, each in getattr(value, "__dict__", {}).items() if key[0] != "_"]
        if public:
            return " ".join(f"{key}={shown(each, depth - 1, most)}" for key, each in public[:most])
    return describe(value)
