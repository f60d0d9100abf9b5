"""Puts a chart, the style and the script into page.html."""

import html
from importlib.resources import files
from pathlib import Path
from string import Template

import msgspec
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String, is_token_subtype

from ...core.errors import printable
from ...core.story import Excerpt
from .chart import MOST_LISTED, Chart
from .ring import ring

#: How every report begins, in every release.
OPENING = b"<!doctype html>\n<!-- A Frenzy Actors report."
_SCRIPTS = ("model.js", "search.js", "cards.js", "chart.js", "main.js")
_COLOURS = (
    (Comment, "comment"),
    (String, "string"),
    (Number, "number"),
    (Keyword, "keyword"),
    (Operator.Word, "keyword"),
    (Name.Function, "function"),
    (Name.Class, "function"),
    (Name.Decorator, "function"),
)


def to_html(chart: Chart) -> str:
    data = msgspec.structs.asdict(chart) | {"sources": list(map(_coloured, chart.sources)), "most_listed": MOST_LISTED}
    del data["ring"]
    return Template(_asset("page.html")).substitute(
        program=html.escape(chart.program),
        headline=html.escape(chart.headline),
        ring=ring(chart),
        style=_asset("page.css"),
        script="\n".join(map(_asset, _SCRIPTS)),
        # With no "<" in it, nothing that a user wrote can end the element that holds it.
        data=msgspec.json.encode(data).decode().replace("<", "\\u003c"),
    )


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(100).replace(b"\r\n", b"\n").startswith(OPENING)


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _coloured(excerpt: Excerpt) -> dict[str, object]:
    """Each line as pairs of a colour and a text."""
    text = "\n".join(printable(line.expandtabs(4)) for line in excerpt.lines)
    lines: list[list[tuple[str, str]]] = [[]]
    for token, part in PythonLexer(stripnl=False, ensurenl=False).get_tokens(text):
        colour = next((name for kind, name in _COLOURS if is_token_subtype(token, kind)), "")
        first, *rest = part.split("\n")
        lines[-1].append((colour, first))
        lines += [[(colour, each)] for each in rest]
    return {"title": excerpt.title, "file": excerpt.file, "first": excerpt.first, "lines": lines}
