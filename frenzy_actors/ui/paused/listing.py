"""The source pane: a handler's code in colour, with the lines that ran marked."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pygame import Rect
from pygments.lexers.python import PythonLexer
from pygments.token import Token, is_token_subtype

from ...core.source import Source
from ..kit import theme
from ..kit.canvas import Canvas, lettering
from ..kit.widgets import Controls, draw_thumb

LINE = 1.27
INDENT = 3.2
#: No more characters of a line are shown.
LONGEST_LINE = 400
#: The first kind that a token belongs to gives its colour.
_COLOURS = (
    (Token.Comment, theme.GREEN),
    (Token.Literal, theme.ORANGE),
    (Token.Keyword, theme.PINK),
    (Token.Operator.Word, theme.PINK),
    (Token.Name.Builtin.Pseudo, theme.MUTED),
)

#: A row on screen: its line's number, whether it is that line's first, and each word with its offset and colour.
_Row = tuple[int, bool, list[tuple[int, str, str]]]


def coloured(lines: Sequence[str]) -> list[list[tuple[str, str]]]:
    """Each line as words and runs of spaces, with their colours. A string may span several lines."""
    result: list[list[tuple[str, str]]] = [[]]
    for kind, text in PythonLexer(stripnl=False).get_tokens("\n".join(lines) + "\n"):
        usual = theme.BLUE if text[:1].isupper() else theme.TEXT
        colour = next((colour for family, colour in _COLOURS if is_token_subtype(kind, family)), usual)
        for word in re.findall(r"\n|\S+|[^\S\n]+", text):
            if word == "\n":
                result.append([])
            else:
                result[-1].append((word, colour))
    return result[:-1]


@lru_cache(maxsize=32)
def _laid_out(lines: tuple[str, ...], first: int, size: int, width: int) -> list[_Row]:
    rows: list[_Row] = []
    for number, (line, words) in enumerate(zip(lines, coloured(lines), strict=False), first):
        line = line.expandtabs(4)
        margin = min(width // 2, round((len(line) - len(line.lstrip())) * INDENT * size / theme.SMALL))
        rows.append((number, True, []))
        x = margin
        room = LONGEST_LINE
        for whole, colour in words:
            word = whole[:room]
            room -= len(word)
            if word.isspace():
                x += round(size * 0.3) if rows[-1][2] else 0
            elif word:
                advance = lettering(word, size, colour).width
                if x + advance > width:
                    x = margin + size * 2
                    rows.append((number, False, []))
                rows[-1][2].append((x, word, colour))
                x += advance
    return rows


class Listing:
    def __init__(self) -> None:
        self._source: Source | None = None
        self._top: int | None = None

    def draw(self, canvas: Canvas, controls: Controls, panel: Rect, source: Source | None, note: str) -> None:
        """`note` goes beside the title, or stands alone if there is no source."""
        canvas.box(panel, theme.SUNKEN, theme.PANEL)
        room = canvas.inside(panel, 8)
        if source is None:
            canvas.paragraph(note, room.inflate(-canvas.px(40), -room.height // 2), 14, centred=True)
            return
        head = canvas.cut_top(room, 18, gap=4)
        aside = canvas.text(note, head.midright, theme.SMALL, theme.MUTED, "midright", head.width // 2)
        canvas.text(source.title, head.midleft, 14, theme.YELLOW, width=aside.left - head.left - canvas.px(8))
        gutter = canvas.px(12 + 7.5 * len(str(source.first + len(source.lines))))
        for points in (15, theme.SMALL):  # the larger, if every line then fits whole
            step = canvas.px(points * LINE)
            size = canvas.px(points)
            rows = _laid_out(tuple(source.lines), source.first, size, room.width - gutter - canvas.px(6))
            fit = room.height // step
            if len(rows) == len(source.lines) <= fit:
                break
        if source != self._source or self._top is None:
            last = max((index for index, row in enumerate(rows) if row[0] in source.marked), default=0)
            self._source = source
            self._top = last + 1 - fit if source.marked else _first_comment(rows) + 4 - fit
        top = max(0, min(self._top, len(rows) - fit))
        self._top = top
        controls.wheel(panel, lambda lines: setattr(self, "_top", top + 2 * lines))
        controls.key(("page up",), lambda: setattr(self, "_top", top - fit // 2), repeats=True)
        controls.key(("page down",), lambda: setattr(self, "_top", top + fit // 2), repeats=True)
        for index, (number, opens, words) in enumerate(rows[top : top + fit]):
            strip = Rect(room.left, room.top + index * step, room.width, step)
            marked = number in source.marked
            if marked:
                canvas.wash(strip, theme.YELLOW + "22")
                canvas.surface.fill(theme.YELLOW, (*strip.topleft, canvas.px(3), step))
            if opens:
                at = (strip.left + gutter - canvas.px(7), strip.centery)
                canvas.text(str(number), at, theme.SMALL, theme.YELLOW if marked else theme.DISABLED, "midright")
            with canvas.clipped(strip.inflate(0, step)):
                for x, word, colour in words:
                    canvas.put(lettering(word, size, colour), (strip.left + gutter + x, strip.centery), "midleft")
        draw_thumb(canvas, room, top, fit, len(rows))


def _first_comment(rows: list[_Row]) -> int:
    return next((index for index, (_, _, words) in enumerate(rows) if words and words[0][1][0] == "#"), 0)
