"""Keeps secrets out of traces and reports, which people attach to bug reports.

A `Mask` goes down through a value as that is put in words, and gets stricter under a name that tells of a secret.
Text that is written all the same, such as an exception's, is scrubbed of three things: the value of each environment
variable that is named like a secret, whatever was hidden earlier in the run, and forms such as `password=...`.
"""

import os
import re
from collections.abc import Container
from dataclasses import dataclass, field, replace

from .secrecy import Secrecy, secrecy_of, secrecy_of_field

HIDDEN = "<hidden>"
#: Shorter text is not looked for in other text, where it would be found by chance.
SHORTEST = {Secrecy.ALL: 4, Secrecy.TEXT: 8}
#: A secret is looked for this far past the place where text is cut, and this many are remembered.
LONGEST_SECRET = 8192
MOST_REMEMBERED = 100

#: These tell of the shell and the desktop.
_ORDINARY_VARIABLE = re.compile(r"(OLD)?PWD|(XDG|DESKTOP|DBUS|GNOME|KDE|TERM)_.*|.*_(SOCK|FILE|PATH|DIR)")
_NO_SECRET = frozenset({"true", "false", "none", "null", "enabled", "disabled"})
_NAME = r"""(?<![\w.-])(?P<name>[A-Za-z_-][\w.-]{0,60})\\?["'\]]{0,2}(?:: \w+)? ?(?:[=!]=|[=:]) ?"""
_QUOTED = r"""(?=[bfr]{0,2}\\?(?P<quote>["'])(?P<quoted>(?:\\.|(?!(?P=quote)).)+))"""
_LISTED = r"""(?=\[(?P<listed>[^\]"']*["'][^\]]*)\])"""
_BARE = r"""(?=(?i:Bearer |Basic |Token |Digest )?(?P<bare>[^\s"'&,;(){}\[\]]+))"""
#: Only the name is used up, so that another is found inside an innocent one's value.
_ASSIGNED = re.compile(f"{_NAME}(?:{_QUOTED}|{_LISTED}|{_BARE})")
_ASSIGNED_IN_SOURCE = re.compile(_NAME + _QUOTED)
_CREDENTIAL = re.compile(
    r"(?:\bBearer |\bBasic (?=\S*[\d=]))(?P<token>[\w.~+/=-]{8,})"
    r"|(?i:authorization): ?[\w-]+ (?P<header>[^\r\n'\"]+)"
    r"|(?:://|^|['\"])[^\s:/@'\"]*:(?P<password>[^\s/@]+)@"
    r"|PRIVATE KEY-----(?P<key>[^-]+)"
)
_MAY_HOLD_A_FORM = re.compile(r"[=:]|Bearer |Basic |KEY-")
_BESIDE_A_CUT = re.compile(r"""([^\s'"]{4,}?)\.\.\.([^\s'"]*)""")
_AFTER_A_CUT = re.compile(r"""\.\.\.([^\s'"]{4,})""")


class _Environment:
    """The values of the variables that are named like secrets. One that is unset again is still a secret."""

    def __init__(self) -> None:
        self._seen: object = None
        self._secrets: tuple[str, ...] = ()

    def secrets(self) -> tuple[str, ...]:
        # A program may set one at any time, and this is asked for each message. The undecoded table compares quickly.
        table = getattr(os.environ, "_data", os.environ)
        if table != self._seen:
            seen = dict(table)
            new = [
                os.fsdecode(value) for name, value in seen.items() if _is_secret(os.fsdecode(name), os.fsdecode(value))
            ]
            # Text of several lines may be indented, or cut after its first.
            lines = [line for value in new for line in value.splitlines() if len(line) >= SHORTEST[Secrecy.TEXT]]
            self._secrets = tuple(dict.fromkeys([*self._secrets, *new, *lines]))
            self._seen = seen
        return self._secrets


def _is_secret(variable: str, value: str) -> bool:
    secrecy = secrecy_of(variable)
    if not secrecy or _ORDINARY_VARIABLE.fullmatch(variable):
        return False
    return len(value) >= SHORTEST[secrecy] and value.lower() not in _NO_SECRET


_environment = _Environment()


@dataclass(frozen=True)
class Mask:
    """Make one for each run, or use `KEEP_ALL`."""

    is_on: bool = True
    secrecy: Secrecy = Secrecy.NONE
    #: If it is given, any other text is told only by its type and length.
    only_text: Container[object] | None = None
    _remembered: dict[str, None] = field(default_factory=dict)

    def under(self, name: object) -> "Mask":
        """For the value of a variable, an argument or a key."""
        if type(name) is bytes:
            name = name[:100].decode("latin-1")
        return self._at_least(secrecy_of(name[:100])) if self.is_on and type(name) is str else self

    def under_field(self, kind: type, name: str) -> "Mask":
        return self._at_least(secrecy_of_field(kind, name)) if self.is_on else self

    def inside(self, kind: type) -> "Mask":
        """For the fields of a `Token` or of `Credentials`."""
        return self._at_least(min(secrecy_of(kind.__name__), Secrecy.TEXT)) if self.is_on else self

    def _at_least(self, secrecy: Secrecy) -> "Mask":
        return replace(self, secrecy=secrecy) if secrecy > self.secrecy else self

    def without_text(self, but: Container[object] = ()) -> "Mask":
        """For values that have no part in the failure. `but` is text that the reader gets in any case."""
        return replace(self, only_text=but) if self.is_on else self

    def in_place_of(self, text: str | bytes, kind: str = "") -> str | None:
        """What is written for a piece of text, if that is not to be written itself."""
        if self.secrecy and text:
            self.remember(text)
            return HIDDEN
        if self.only_text is not None and text and (isinstance(text, bytes) or text not in self.only_text):
            return f"<{kind or type(text).__name__} of length {len(text)}>"
        return None

    def remember(self, secret: str | bytes) -> None:
        """Not while a story is taken down, which must leave the run's own record as it would have been."""
        if self.only_text is None and SHORTEST[self.secrecy] <= len(secret) <= LONGEST_SECRET:
            self._remembered[secret if isinstance(secret, str) else secret.decode("latin-1")] = None
            for oldest in list(self._remembered)[:-MOST_REMEMBERED]:
                self._remembered.pop(oldest, None)

    def scrub(self, text: str, *, is_source: bool = False) -> str:
        """In source code only a literal can be a secret."""
        if not self.is_on:
            return text
        spans = []
        for secret in (*_environment.secrets(), *self._remembered):
            if secret[:4] in text or secret[-4:] in text:
                spans += _spans_of(secret, text)
        if _MAY_HOLD_A_FORM.search(text):
            spans += _spans_of_forms(text, _ASSIGNED_IN_SOURCE if is_source else _ASSIGNED)
        return _blotted(text, spans) if spans else text


KEEP_ALL = Mask(is_on=False)


def new_mask(keep_values: bool) -> Mask:
    return KEEP_ALL if keep_values else Mask()


def _spans_of(secret: str, text: str) -> list[tuple[int, int]]:
    """Where it stands: as it is, as `repr` spells it, or with its middle cut out, as pytest shows long text."""
    spans = []
    for form in {secret, repr(secret)[1:-1]}:
        pattern = re.escape(form) if len(form) >= SHORTEST[Secrecy.TEXT] else rf"(?<![^\W_]){re.escape(form)}(?![^\W_])"
        spans += [found.span() for found in re.finditer(pattern, text)]
    for cut in _BESIDE_A_CUT.finditer(text) if "..." in text else ():
        start = cut[1].find(secret[:4])
        if start >= 0 and secret.startswith(cut[1][start:]):
            spans.append((cut.start() + start, cut.end()))
    for cut in _AFTER_A_CUT.finditer(text) if "..." in text else ():
        end = cut[1].rfind(secret[-4:]) + 4
        if end >= 4 and secret.endswith(cut[1][:end]):
            spans.append((cut.start(1), cut.start(1) + end))
    return spans


def _spans_of_forms(text: str, assigned: re.Pattern[str]) -> list[tuple[int, int]]:
    spans = [found.span(found.lastgroup or 0) for found in _CREDENTIAL.finditer(text)]
    for found in assigned.finditer(text):
        secrecy = secrecy_of(found["name"])
        if secrecy and found["quoted"]:
            spans.append(found.span("quoted"))
        elif secrecy and found["listed"]:
            spans.append(found.span("listed"))
        elif secrecy is Secrecy.ALL or (secrecy and len(found["bare"]) >= SHORTEST[secrecy]):
            spans.append(found.span("bare"))
    return spans


def _blotted(text: str, spans: list[tuple[int, int]]) -> str:
    parts = []
    done = 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], HIDDEN]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def may_be_same(one: str, other: str) -> bool:
    """Whether two descriptions can be of one value. What is hidden may differ from one machine to the next."""
    return one == other or _fits(one, other) or _fits(other, one)


def _fits(masked: str, other: str) -> bool:
    first, *rest = masked.split(HIDDEN)
    if not rest:
        return False
    if "..." in masked or "..." in other:  # they were cut at different places, so only their beginnings compare
        return other.startswith(first) or (other.endswith("...") and first.startswith(other[:-3]))
    place = len(first)
    for part in rest[:-1]:
        if (found := other.find(part, place)) < 0:
            return False
        place = found + len(part)
    return other.startswith(first) and other[place:].endswith(rest[-1])
