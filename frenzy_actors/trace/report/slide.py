"""Draws a chart's story as SVG: the failure, the rows around the race and the end, and the lines that raced."""

import textwrap
from collections.abc import Iterator, Sequence
from html import escape

from ...core.errors import printable
from .chart import Chart, Row

#: How every picture begins, in every release.
OPENING = b"<!-- A Frenzy Actors chart. -->"
MOST_ROWS = 20
MOST_LANES = 8
WIDTH = 1280
MARGIN = 40
GUTTER = 130
ROW = 30
#: About how wide a letter is, for each pixel of its size. A picture cannot measure its text.
LETTER = 0.58
HUES = ("#2b62d9", "#0b7d6f", "#8a3fd1", "#b03580", "#4d7a12", "#0c7499", "#7d6142", "#565f7d")
INK = "#1e2230"
MUTED = "#626878"
RACE = "#955400"
BAD = "#be2323"
_VERBS = {"message": "gets ", "reply": "gets back "}


def to_svg(chart: Chart) -> str:
    rows = _story_rows(chart)
    lanes = sorted({lane for row in rows if isinstance(row, Row) for lane in _lanes(row)})
    # Where texts in the columns would hide the arrows of messages, they stand beside them.
    beside = any(isinstance(row, Row) and row.kind in ("message", "reply") for row in rows)
    step = min(130 if beside else 320, (WIDTH - GUTTER - (620 if beside else 460)) // max(1, len(lanes) - 1))
    xs = {lane: GUTTER + step * index for index, lane in enumerate(lanes)}
    parts = list[str]()
    y = MARGIN - 10
    for text, size, colour in _heading(chart):
        y += size + 8
        parts.append(_text(MARGIN, y, text, size, colour, bold=size > 20))
    top, bottom = y + 56, y + 56 + ROW * len(rows)
    ys = {row.id: top + ROW * index + ROW // 2 for index, row in enumerate(rows) if isinstance(row, Row)}
    for lane, x in xs.items():
        room = WIDTH - x if lane == lanes[-1] else step - 8
        parts.append(_text(x - 8, top - 12, _fitted(chart.lanes[lane], room, 15), 15, _hue(lane), bold=True))
        parts.append(f'<path d="M{x} {top}V{bottom}" stroke="{_hue(lane)}" stroke-width="2" opacity=".25"/>')
    parts += [
        _arrow(row, xs, ys, 0 if beside else 15) for row in rows if isinstance(row, Row) and row.other is not None
    ]
    for index, row in enumerate(rows):
        y = top + ROW * index + ROW // 2
        if isinstance(row, Row):
            parts += _row(chart, row, xs[row.lane], y, max(xs.values()) + 20 if beside else None)
        else:
            parts.append(_text(MARGIN, y + 4, f"... {row:,} more ...", 13, MUTED))
    y = bottom + 10
    for text, colour in _quotes(chart):
        y += 24
        parts.append(_text(MARGIN, y, _fitted(text, WIDTH - 2 * MARGIN, 15), 14, colour, family="monospace"))
    height = y + MARGIN // 2
    return "\n".join(
        [
            OPENING.decode(),
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
            f'height="{height}" font-family="Helvetica, Arial, sans-serif" role="img">',
            f"<title>{escape(chart.headline)}</title>",
            f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )


def _lanes(row: Row) -> set[int]:
    return {row.lane} if row.other is None else {row.lane, row.other}


def _story_rows(chart: Chart) -> list[Row | int]:
    """The rows that matter, their causes, and then the nearest to those. A number stands for so many left out."""
    places = {row.id: place for place, row in enumerate(chart.rows)}
    vital = [places[row.id] for row in (*chart.race, *chart.mishaps, *chart.failing) if row.id in places]
    vital = vital or [len(chart.rows) - 1 if chart.failed else 0]
    causes = [places[cause] for row in (*chart.race, *chart.failing) if (cause := row.cause or "") in places]
    near = [place + way * distance for distance in range(1, MOST_ROWS) for place in vital for way in (-1, 1)]
    kept = set[int]()
    lanes = set[int]()
    for place in (*vital, *causes, *near):
        if 0 <= place < len(chart.rows) and len(kept) < MOST_ROWS:
            with_it = lanes | _lanes(chart.rows[place])
            if len(with_it) <= MOST_LANES:
                kept = kept | {place}
                lanes = with_it
    rows = list[Row | int]()
    last = -1
    for place in [*sorted(kept), len(chart.rows)]:
        if place > last + 1:
            rows.append(place - last - 1)
        rows += chart.rows[place : place + 1]
        last = place
    return rows


def _heading(chart: Chart) -> Iterator[tuple[str, int, str]]:
    yield from ((line, 24, BAD if chart.failed else INK) for line in _wrapped(chart.headline, 24))
    yield from ((line, 16, INK) for remark in chart.remarks[:4] for line in _wrapped(remark, 14))


def _row(chart: Chart, row: Row, x: int, y: int, beside: int | None) -> Iterator[str]:
    raced = [each.id for each in chart.race]
    is_end = row.kind in ("waits", "crashes")
    is_cause = row.id in raced or any(row.id == each.id for each in chart.mishaps)
    tone = RACE if is_cause else BAD if row.fate or any(row.id == each.id for each in chart.failing) else None
    tag = (
        ("first", "too late")[raced.index(row.id)] if row.id in raced else row.fate or ("fails" if tone == BAD else "")
    )
    text = f"{row.text} => {', '.join(row.events)}" if row.events else row.text
    verb = "misses " if row.fate in ("lost", "dropped") else _VERBS.get(row.kind, "")
    text = text if beside is None else f"{chart.lanes[row.lane]} {verb}{text}"
    text = _fitted(text, WIDTH - (beside or x) - 140, 12)
    if tone is not None:
        yield _box(MARGIN - 8, y, WIDTH - 2 * MARGIN + 16, ROW - 2, f'fill="{tone}" opacity=".1"')
    yield _text(MARGIN, y + 4, "end" if is_end else row.id, 13, MUTED)
    yield f'<circle cx="{x}" cy="{y}" r="5" fill="{_hue(row.lane)}"/>'
    if beside is None:
        yield _box(x + 12, y, round(len(text) * 12 * LETTER) + 16, 20, f'fill="#fff" stroke="{tone or "#d9d6cd"}"')
    yield _text((beside or x) + 19, y + 5, text, 14, INK)
    if tone is not None and not is_end:
        yield _text(WIDTH - MARGIN - 66, y + 4, tag.upper()[:9], 12, tone, bold=True)


def _arrow(row: Row, xs: dict[int, int], ys: dict[str, int], under: int) -> str:
    assert row.other is not None
    start = complex(xs[row.other], ys.get(row.cause or "", ys[row.id] - 16))
    end = complex(xs[row.lane], ys[row.id])
    colour = _hue(row.other)
    if row.kind == "waits":  # it points at whoever is waited for, and may pass under its own text
        start, end, colour = end + under * 1j, complex(start.real, end.imag + under), BAD
    bend = end - 28 - 8j if start.real == end.real else start
    way = (end - bend) / abs(end - bend)
    tip = end - 6 * way
    neck = end - 14 * way
    dashes = "" if row.kind in ("message", "waits") else ' stroke-dasharray="4 4"'
    return (
        f'<path d="M{_at(start)}Q{_at(bend)} {_at(neck)}" fill="none" stroke="{colour}" stroke-width="1.5"{dashes}/>'
        f'<path d="M{_at(tip)}L{_at(neck + 4j * way)}L{_at(neck - 4j * way)}Z" fill="{colour}"/>'
    )


def _quotes(chart: Chart) -> Iterator[tuple[str, str]]:
    """The source line of each step that raced or failed."""
    failing = [row for row in chart.failing if all(row.id != each.id for each in chart.race)]
    for row, colour in [
        *((row, RACE) for row in (*chart.race, *chart.mishaps[:3])),
        *((row, BAD) for row in failing[-4:]),
    ]:
        if row.source is not None and row.source < len(chart.sources) and row.marked:
            source = chart.sources[row.source]
            number = row.marked[-1]
            line = "".join(source.lines[max(0, number - source.first) :][:1]).strip()
            yield printable(f"{chart.lanes[row.lane]}, {source.file}:{number}: {line}"), colour
    yield from ((line, MUTED) for line in chart.details[:8])


def _wrapped(text: str, size: int) -> Sequence[str]:
    return textwrap.wrap(text[:1000], int((WIDTH - 2 * MARGIN) / size / LETTER), max_lines=3, placeholder=" ...")


def _fitted(text: str, width: int, size: int) -> str:
    most = int(width / size / LETTER)
    return text if len(text) <= most else f"{text[: most - 3]}..."


def _hue(lane: int) -> str:
    return HUES[lane % len(HUES)]


def _at(point: complex) -> str:
    return f"{point.real:.1f} {point.imag:.1f}"


def _box(x: int, middle: int, width: int, height: int, paint: str) -> str:
    return f'<rect x="{x}" y="{middle - height // 2}" width="{width}" height="{height}" rx="6" {paint}/>'


def _text(x: int, y: int, text: str, size: int, colour: str, *, bold: bool = False, family: str = "") -> str:
    style = ' font-weight="bold"' if bold else ""
    if family:
        style += f' font-family="{family}"'
    return f'<text x="{x}" y="{y}" font-size="{size}" fill="{colour}"{style}>{escape(text)}</text>'
