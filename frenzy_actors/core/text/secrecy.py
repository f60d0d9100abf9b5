"""Tells a secret by its name, or by how its class shows it. masking.py acts on that."""

import inspect
import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from types import FunctionType
from typing import Any


class Secrecy(IntEnum):
    NONE = 0
    #: Its text is hidden. Numbers stay, since `tokens` is as often a rate limiter's count.
    TEXT = 1
    ALL = 2


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
#: These match a name's words in lower case, with a space between them.
_SURELY = (
    r"\w*(pass(word|wd|phrase|code)|secret|credential|apikey|privatekey)s?"
    r"|pass ?(word|phrase|code)|pwd|pw|pin|otp|cvv|cvc|ssn|(api|private) key|(credit )?card number|credit card"
)
_LIKELY = (
    r"\w*(password|passwd)\w*|\w*(token|cookie|sessid|sessionid|accesskey|secretkey)s?|o?auth|authori[sz]ation|bearer"
    r"|creds?|[cx]srf|dsn|jwt|salt|sessions?|sid|signature|webhook|connection string|\w+ pass"
    r"|(?!(cache|sort|primary|foreign|routing|partition|hash|lookup|row|dict|item|group|new|old|next|by) )\w+ keys?"
)
_ENDS_SURELY = re.compile(rf"\b({_SURELY})$")
_MENTIONS = re.compile(rf"\b({_SURELY}|{_LIKELY})\b")
#: A `__repr__` with one of these in it shows a field only in part.
_BLOT = re.compile(r"[*•]|xxx|redacted|hidden|masked", re.IGNORECASE)


@lru_cache(maxsize=4096)
def secrecy_of(name: str) -> Secrecy:
    """Of a variable, a field, a key or a header, in any letter case, or of an expression that holds one."""
    words = " ".join(_WORD.findall(name)).lower()
    if _ENDS_SURELY.search(words):
        return Secrecy.ALL
    return Secrecy.TEXT if _MENTIONS.search(words) else Secrecy.NONE


@lru_cache(maxsize=4096)
def secrecy_of_field(kind: type, name: str) -> Secrecy:
    if name in _kept_out_of_repr(kind):
        return Secrecy.ALL
    if _repr_hides(kind, name):
        return max(Secrecy.TEXT, secrecy_of(name))
    return secrecy_of(name)


def _kept_out_of_repr(kind: type) -> Iterator[str]:
    """The fields that a dataclass, an attrs class or a pydantic model declares with `repr=False`."""
    for base in kind.__mro__:
        own = vars(base)
        fields: dict[str, Any] = {each.name: each for each in own.get("__attrs_attrs__", ())}
        for table in ("__dataclass_fields__", "__pydantic_fields__"):
            fields |= own.get(table, {})
        yield from (name for name, field in fields.items() if field.repr is not True)


def _repr_hides(kind: type, name: str) -> bool:
    """Whether the class has a `__repr__` of its own that may not show this field. It is read, and never called."""
    owner = next(base for base in kind.__mro__ if "__repr__" in vars(base))
    method = vars(owner)["__repr__"]
    if type(method) is not FunctionType or owner.__module__.startswith("pydantic"):
        return False
    code = inspect.unwrap(method).__code__
    if f"{owner.__name__}." not in code.co_qualname:  # a dataclass or the like has made it
        return False
    return name not in code.co_names or any(type(each) is str and _BLOT.search(each) for each in code.co_consts)
