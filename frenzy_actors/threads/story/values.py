"""The values that a paused thread's function works with, as text."""

import keyword
import queue
import re
import threading
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from ...core.errors import recordable
from ...core.libraries.pykka_internals import ACTOR_FIELDS
from ...core.source import function_source
from ...core.text.describe import describe, stored
from ...core.text.masking import KEEP_ALL, Mask
from ..naming import is_opaque

MOST_VALUES = 10
_STRING_OR_COMMENT = re.compile(r"""(?<!f)"[^"]*"|(?<!f)'[^']*'|#.*""")
#: A list of locks, threads or the like.
_OBJECTS = re.compile(r"\[<(?!hidden>|\w+ of length )")
_DOTTED = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.[^\W\d]\w*)*")


def values_in(frame: FrameType, mask: Mask = KEEP_ALL) -> dict[str, str]:
    """The variables and attributes that a frame's function names. If they are many, those nearest to its line."""
    variables = frame.f_globals | dict(frame.f_locals)
    mentions = _mentions(frame.f_code)
    mask = mask.without_text(but=[each for each in frame.f_code.co_consts if type(each) is str])
    values: dict[str, str] = {}
    for _, (first, *rest) in sorted(mentions, key=lambda each: abs(each[0] - (frame.f_lineno or 0))):
        if first in variables and len(values) < MOST_VALUES:
            name = first
            value = variables[first]
            own = mask.under(first)
            for part in rest:
                if is_opaque(type(value)) or part not in (fields := stored(value)):
                    break
                own = own.under_field(type(value), part)
                name = f"{name}.{part}"
                value = fields[part]
            if name != "self" and name not in values and (text := value_text(value, own)) is not None:
                values[name] = text
    return dict(sorted(values.items()))


def actor_values(actor: object, mask: Mask) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, value in stored(actor).items():
        if name in ACTOR_FIELDS or len(values) == MOST_VALUES:
            continue
        if (text := value_text(value, mask.without_text().under_field(type(actor), name))) is not None:
            values[f"self.{name}"] = text
    return values


def handler_of(actor: object, kind: str, message_type: str) -> CodeType | None:
    """The user's method that a message reaches. Through a proxy, its type is the path to that method."""
    *path, method = ["on_start"] if kind == "start" else message_type.split(".")
    owner = actor
    for part in path:
        owner = stored(owner).get(part)
    for handler in (getattr(type(owner), method, None), getattr(type(actor), "on_receive", None)):
        if isinstance(handler, FunctionType) and not handler.__module__.startswith("pykka."):
            return handler.__code__
        if kind == "start":
            break
    return None


@lru_cache(maxsize=256)
def _mentions(code: CodeType) -> list[tuple[int, list[str]]]:
    def found() -> Iterator[tuple[int, list[str]]]:
        if (source := function_source(code)) is not None:
            for number, line in enumerate(source.lines, source.first):
                for dotted in _DOTTED.findall(_STRING_OR_COMMENT.sub("", line)):
                    if not keyword.iskeyword(dotted) and not dotted.startswith("__"):
                        yield number, dotted.split(".")

    return list(found())


def value_text(value: Any, mask: Mask = KEEP_ALL) -> str | None:
    """None for what is no data, such as a function, a module or a lock."""
    kind = type(value)
    if issubclass(kind, threading.Event):
        return "set" if stored(value).get("_flag") else "not set"
    if issubclass(kind, threading.Semaphore):
        return f"{describe(stored(value).get('_value'))} free"
    if issubclass(kind, queue.Queue):
        return describe(stored(value).get("queue"), mask=mask)
    if callable(value) or issubclass(kind, ModuleType) or is_opaque(kind):
        return None
    text = recordable(describe(value, 2, mask))
    return None if _OBJECTS.match(text) or text == f"<{kind.__name__}>" else text
