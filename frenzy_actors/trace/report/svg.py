"""The parts of a picture. It cannot measure its text, so widths are estimates that hold for the widest usual font."""

import unicodedata
from html import escape

HUES = ("#2b62d9", "#0b7d6f", "#8a3fd1", "#b03580", "#4d7a12", "#0c7499", "#7d6142", "#565f7d")
INK = "#1e2230"
MUTED = "#626878"
RACE = "#955400"
BAD = "#be2323"
#: Widths are for each pixel of a font's size.
_WIDTHS = {
    **dict.fromkeys("ijl.,:;'|/\\ IJ", 0.34),
    **dict.fromkeys('frt()[]!-"', 0.44),
    **dict.fromkeys("=+<>#&^~w", 0.84),
    **dict.fromkeys("mMW@%", 1.0),
}
_MONOSPACE = 0.61
_BOLD = 1.18


class Font:
    def __init__(self, size: int, *, bold: bool = False, mono: bool = False) -> None:
        self.size = size
        self._bold = bold
        self._mono = mono

    def width(self, text: str) -> float:
        return sum(map(self._letter, text)) * self.size * (_BOLD if self._bold else 1)

    def fitted(self, text: str, room: float) -> str:
        return text if self.width(text) <= room else f"{self._start(text, room - self.width('...'))}..."

    def fitted_name(self, name: str, room: float) -> str:
        """It keeps its end, where names such as worker-1 and worker-2 differ."""
        if self.width(name) <= room:
            return name
        end = self._start(name[::-1], room / 3)[::-1]
        return self.fitted(name, room - self.width(end)) + end

    def wrapped(self, text: str, room: float, most_lines: int) -> list[str]:
        """Lines break at a space near their end, or else anywhere, as Japanese does."""
        lines = list[str]()
        while self.width(text) > room and len(lines) < most_lines - 1:
            line = self._start(text, room)
            if (space := line.rfind(" ")) > len(line) // 2:
                line = line[:space]
            lines.append(line)
            text = text[len(line) :].lstrip()
        return [*lines, self.fitted(text, room)]

    def draw(self, x: float, y: float, text: str, colour: str, anchor: str = "start") -> str:
        style = f'font-size="{self.size}" fill="{colour}" text-anchor="{anchor}"'
        if self._bold:
            style += ' font-weight="bold"'
        if self._mono:
            style += ' font-family="monospace"'
        return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(text)}</text>'

    def _start(self, text: str, room: float) -> str:
        for place, letter in enumerate(text):
            if (room := room - self.width(letter)) < 0:
                return text[:place]
        return text

    def _letter(self, letter: str) -> float:
        if letter.isascii():
            return _MONOSPACE if self._mono else _WIDTHS.get(letter, 0.79 if letter.isupper() else 0.64)
        if unicodedata.combining(letter):
            return 0
        if unicodedata.category(letter).startswith("S"):  # an emoji, or another symbol
            return 1.3
        return 0.75 if letter.islower() and unicodedata.east_asian_width(letter) != "F" else 1.05


def hue(lane: int) -> str:
    return HUES[lane % len(HUES)]


def at(point: complex) -> str:
    return f"{point.real:.1f} {point.imag:.1f}"


def arrowhead(tip: complex, way: complex, colour: str) -> str:
    """`way` is its direction, of length 1."""
    neck = tip - 8 * way
    return f'<path d="M{at(tip)}L{at(neck + 4j * way)}L{at(neck - 4j * way)}Z" fill="{colour}"/>'
