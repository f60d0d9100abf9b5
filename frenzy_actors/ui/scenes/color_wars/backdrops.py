"""How each level of Color Wars looks: its ground, the tint of its grey lines, and what is strewn between them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Backdrop:
    name: str
    ground: str
    lines: str
    #: SVG drawings in a box of 100. They are dim, so that none is taken for a line or a colour.
    ornaments: tuple[str, ...] = ()


def _drawn(colour: str, path: str, width: int = 7) -> str:
    ends = 'stroke-linecap="round" stroke-linejoin="round"'
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}" {ends}/>'


def _filled(colour: str, path: str) -> str:
    return f'<path d="{path}" fill="{colour}"/>'


def _dots(colour: str, radius: float, *centres: tuple[int, int]) -> str:
    return "".join(f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{colour}"/>' for x, y in centres)


BACKDROPS = (
    Backdrop("Drawing board", "#1c2240", "#596184", (_drawn("#2c3560", "M50 34v32M34 50h32", 6),)),
    Backdrop(
        "Meadow",
        "#16301f",
        "#6c7d70",
        (
            _drawn("#2f6340", "M50 82V42M50 82Q44 58 28 50M50 82Q56 58 72 50"),
            _dots("#56805c", 12, (50, 32), (68, 45), (61, 66), (39, 66), (32, 45)) + _dots("#a39a4a", 9, (50, 51)),
        ),
    ),
    Backdrop(
        "Lagoon",
        "#0d2e38",
        "#667f86",
        (
            _drawn("#1d5563", "M12 42q13-14 25 0t25 0 25 0M12 64q13-14 25 0t25 0 25 0", 6),
            _filled("#2a6e70", "M12 50q26-30 56-4l20-16v40L68 54q-30 26-56-4z") + _dots("#0d2e38", 4, (30, 47)),
        ),
    ),
    Backdrop(
        "Desert",
        "#38291a",
        "#877d70",
        (
            _drawn("#4f6134", "M50 86V18M28 38v18h22M72 30v18H50", 13),
            _drawn("#57402a", "M8 68Q34 34 60 68M48 54Q70 34 92 62", 6),
        ),
    ),
    Backdrop(
        "Circuit",
        "#0c241f",
        "#637a76",
        (
            _drawn("#3d6650", "M38 16v68M62 16v68M16 38h68M16 62h68", 6) + _filled("#1c4a3c", "M27 27h46v46H27z"),
            _drawn("#1c4a3c", "M22 74h22l20-40h14", 6) + _dots("#5c7a3e", 8, (20, 74), (80, 34)),
        ),
    ),
    Backdrop(
        "Glacier",
        "#22374d",
        "#8492a3",
        (
            _drawn("#436385", "M50 18v64M22 34l56 32M22 66l56-32M41 22l9 9 9-9M41 78l9-9 9 9", 5),
            _filled("#34506e", "M4 82 40 20l20 34 12-16 24 44z") + _filled("#5f7e9e", "M40 20l13 22-9-3-6 7-10-5z"),
        ),
    ),
    Backdrop(
        "Old town",
        "#2a2130",
        "#787080",
        (
            _filled("#46374f", "M20 86V46L50 16l30 30v40z") + _filled("#94804a", "M42 50h16v18H42z"),
            _filled("#3d3047", "M30 90V12h40v78z")
            + _filled("#80704a", "M37 22h9v11h-9zM54 42h9v11h-9zM37 62h9v11h-9z"),
        ),
    ),
    Backdrop(
        "Volcano",
        "#2e1214",
        "#7a6a6c",
        (
            _filled("#522024", "M6 86 38 30h24l32 56z") + _filled("#8f3226", "M38 30h24l7 13-11-3-8 12-7-12-12 3z"),
            _drawn("#6e2620", "M14 34l24 14 10 22 22-6 16 16M38 48l22-22", 5),
        ),
    ),
    Backdrop(
        "Crystal cave",
        "#20163d",
        "#726c92",
        (
            _filled("#3f2c78", "M50 88 16 42l16-22h36l16 22z") + _drawn("#6049a8", "M16 42h68M38 42l12 44 12-44", 3),
            _filled("#352566", "M40 88V30l11-18 11 18v58zM18 88V58l9-12 9 12v30zM66 88V50l9-12 9 12v38z"),
        ),
    ),
    Backdrop(
        "Deep space",
        "#07080f",
        "#5f6478",
        (
            _filled("#6a7099", "M50 22l6 22 22 6-22 6-6 22-6-22-22-6 22-6z"),
            _dots("#4a5075", 4, (24, 30), (70, 44), (42, 76)),
            _dots("#3a3566", 23, (50, 50)) + _drawn("#625c94", "M26 52C-6 72 30 72 56 58S104 26 72 38", 4),
        ),
    ),
)


def backdrop_of(level: int | None) -> Backdrop:
    """They come round again after the last."""
    return BACKDROPS[((level or 1) - 1) % len(BACKDROPS)]
