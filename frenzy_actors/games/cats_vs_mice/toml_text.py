"""Parses TOML as people type it, and refuses beforehand what would cost the parser gigabytes."""

import re
import tomllib
from typing import Any, Self

from ...core.errors import printable, quoted
from ..kit.textfile import line_at

#: The parser's memory grows with the square of a dotted key's parts. A level needs no dotted key at all.
MOST_DOTS = 8
MOST_DIGITS = 1000

_DOUBLE = "\u201c\u201d\u201e\u00ab\u00bb"
_SINGLE = "\u2018\u2019\u201a"
#: A comment or a string. One that is never closed runs to the end, so that no text is scanned twice.
_TEXT = re.compile(
    "|".join(
        (
            r"#.*",
            r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*"{0,5}',
            r"'{3}(?:[^']|'(?!'{2}))*'{0,5}",
            r'"(?:[^"\\\n]|\\.)*"?',
            r"'[^'\n]*'?",
            rf'[{_DOUBLE}](?P<double>[^"{_DOUBLE}\n]*)["{_DOUBLE}]',
            rf"[{_SINGLE}](?P<single>[^'{_SINGLE}\n]*)['{_SINGLE}]",
        )
    )
)
_TOO_MUCH = {
    rf"(?:\.[^.=,\n]*){{{MOST_DOTS}}}\.": "a dotted key is nested too deeply",
    rf"\b[0-9]\w{{{MOST_DIGITS}}}": "a number is too long",
}
#: What is likely to be wrong with a line that the parser refuses.
_HINTS = {
    rf"[{_DOUBLE}{_SINGLE}]": 'use straight quotes (") in place of curly ones',
    r"=\s*[0-9]+([,' ]|\.[0-9]+[.,])[0-9]": "write a number with a decimal point, and with no thousands separator",
}


class WrittenFloat(float):
    """A number that remembers how it was written."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number


def parse_toml(text: str) -> dict[str, Any]:
    """The file's table. Raises `ValueError` with the cause."""
    text = _TEXT.sub(_with_straight_quotes, text)
    bare = _TEXT.sub(lambda found: '""' + "\n" * found[0].count("\n"), text)
    for pattern, cause in _TOO_MUCH.items():
        if found := re.search(pattern, bare):
            raise ValueError(f"line {line_at(bare, found.start())}: {cause}")
    try:
        return tomllib.loads(text, parse_float=WrittenFloat)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"not valid TOML: {printable(str(error))}{_hint(text, str(error))}") from None
    except RecursionError:
        raise ValueError("its brackets are nested too deeply") from None


def _with_straight_quotes(found: re.Match[str]) -> str:
    if found["double"] is not None:
        return f'"{found["double"]}"'
    return found[0] if found["single"] is None else f"'{found['single']}'"


def _hint(text: str, error: str) -> str:
    lines = text.rstrip().split("\n")
    place = re.search(r"at line ([0-9]+)", error)
    line = lines[min(int(place[1]), len(lines)) - 1 if place else -1]
    hints = [hint for pattern, hint in _HINTS.items() if re.search(pattern, line)]
    return "; ".join([f" in {quoted(line.strip(), 60)}", *hints])
