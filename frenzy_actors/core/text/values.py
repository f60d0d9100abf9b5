"""Values in a few words, as the debugger and the lab show them. describe.py has the stricter form for a trace."""

import enum
from collections.abc import Collection
from itertools import islice

import msgspec

from .describe import describe
from .masking import KEEP_ALL, Mask
from .secrecy import Secrecy


class Name(msgspec.Struct, frozen=True, gc=False):
    """A value that is shown as the name alone."""

    name: str


def shown(value: object, depth: int = 2, most: int = 6, mask: Mask = KEEP_ALL) -> str:
    """A value in a few words, with no memory address in them."""
    if isinstance(value, Name):
        return value.name
    if isinstance(value, str):
        return mask.in_place_of(value) or mask.scrub(value)[: 20 * most] or '""'
    if mask.secrecy is Secrecy.ALL:
        return describe(value, mask=mask)
    if isinstance(value, float):
        return f"{value:.6g}"
    kind = type(value)
    if isinstance(value, msgspec.Struct):
        names = value.__struct_fields__[:most]
        inside = (shown(getattr(value, name), depth - 1, most, mask.under_field(kind, name)) for name in names)
        return f"{kind.__name__}({', '.join(inside) if depth > 0 else '...'})"
    if kind in (list, tuple, set, dict) and depth > 0:
        assert isinstance(value, Collection)
        return _collection(value, depth - 1, most, mask)
    if depth > 1 and kind.__repr__ is object.__repr__ and not isinstance(value, enum.Enum):
        public = [(key, each) for key, each in getattr(value, "__dict__", {}).items() if key[0] != "_"][:most]
        if public:
            return " ".join(
                f"{key}={shown(each, depth - 1, most, mask.under_field(kind, key))}" for key, each in public
            )
    return describe(value, mask=mask)


def _collection(items: Collection[object], depth: int, most: int, mask: Mask) -> str:
    parts = []
    if isinstance(items, dict):
        for key, each in islice(items.items(), most):
            parts.append(f"{shown(key, depth, most, mask)}: {shown(each, depth, most, mask.under(key))}")
    else:
        parts += [shown(each, depth, most, mask) for each in islice(items, most)]
    if isinstance(items, set):
        parts.sort()
    if len(items) > most:
        parts.append("...")
    return f"{{{', '.join(parts)}}}" if isinstance(items, set | dict) else f"[{', '.join(parts)}]"
