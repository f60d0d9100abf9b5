"""Draws a chart's story as SVG: the failure, the rows around the race and the end, and the lines that raced."""

from collections.abc import Iterator, Sequence
from html import escape

from ...core.errors import printable
from .chart import MOST_LISTED, Chart, Row
from .ring import RING_HEIGHT, RING_WIDTH, ring
from .svg import BAD, INK, MUTED, RACE, Font, arrowhead, at, hue

#: How every picture begins, in every release.
OPENING = b"<!-- A Frenzy Actors chart. -->"
MOST_ROWS = 20
MOST_LANES = 8
MOST_REMARKS = 4
WIDTH = 1280
MARGIN = 40
GUTTER = 150
ROW = 30
_VERBS = {"message": "gets ", "reply": "gets back "}
_HEADLINE = Font(24, bold=True)
_REMARK = Font(16)
_LANE = Font(15, bold=True)
_STEP = Font(14)
_NUMBER = Font(13)
_TAG = Font(12, bold=True)
_QUOTE = Font(14, mono=True)


def to_svg(chart: Chart) -> str:
    parts = list[str]()
    y = MARGIN - 10
    for text, font, colour in _heading(chart):
        y += font.size + 8
        parts.append(font.draw(MARGIN, y, text, colour))
    rows = _story_rows(chart)
    parts += _steps(chart, rows, y + 56)
    y += 66 + ROW * len(rows)
    parts.append(ring(chart, MARGIN, y))
    left = MARGIN + RING_WIDTH + 10 if chart.ring else MARGIN
    height = y + RING_HEIGHT if chart.ring else y
    for text, colour in _quotes(chart):
        y += 24
        parts.append(_QUOTE.draw(left, y, _QUOTE.fitted(text, WIDTH - MARGIN - left), colour))
    height = max(height, y) + MARGIN // 2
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


def _steps(chart: Chart, rows: Sequence[Row | int], top: int) -> Iterator[str]:
    drawn = [row for row in rows if isinstance(row, Row)]
    lanes = sorted({lane for row in drawn for lane in _lanes(row)})
    # Where texts in the columns would hide the arrows of messages, they stand beside them.
    beside = any(row.kind in _VERBS for row in drawn)
    step = min(130 if beside else 320, (WIDTH - GUTTER - (600 if beside else 500)) // max(1, len(lanes) - 1))
    xs = {lane: GUTTER + step * index for index, lane in enumerate(lanes)}
    ys = {row.id: top + ROW * index + ROW // 2 for index, row in enumerate(rows) if isinstance(row, Row)}
    for lane, x in xs.items():
        room = WIDTH - MARGIN - x if lane == lanes[-1] else step - 4
        yield _LANE.draw(x - 8, top - 12, _LANE.fitted_name(chart.lanes[lane], room), hue(lane))
        yield f'<path d="M{x} {top}v{ROW * len(rows)}" stroke="{hue(lane)}" stroke-width="2" opacity=".25"/>'
    yield from (_arrow(row, xs, ys, 0 if beside else 15) for row in drawn if row.other is not None)
    if chart.is_loop and (looped := [ys[row.id] for row in chart.failing if row.id in ys]):
        back = f"M{MARGIN - 8} {looped[-1] + 6}h-16V{looped[0] - 6}h9"
        yield f'<path d="{back}" fill="none" stroke="{BAD}" stroke-width="2" stroke-linejoin="round"/>'
        yield arrowhead(complex(MARGIN - 8, looped[0] - 6), 1, BAD)
    for index, row in enumerate(rows):
        y = top + ROW * index + ROW // 2
        if isinstance(row, Row):
            yield from _row(chart, row, xs[row.lane], y, max(xs.values()) + 20 if beside else None)
        else:
            yield _NUMBER.draw(MARGIN, y + 4, f"... {row:,} more ...", MUTED)


def _lanes(row: Row) -> set[int]:
    return {row.lane} if row.other is None else {row.lane, row.other}


def _story_rows(chart: Chart) -> list[Row | int]:
    """The rows that matter, their causes, and then the nearest to those. A number stands for so many left out."""
    places = {row.id: place for place, row in enumerate(chart.rows)}
    vital = [places[row.id] for row in (*chart.race, *chart.mishaps, *chart.failing) if row.id in places]
    vital = vital or [len(chart.rows) - 1 if chart.failed else 0]
    causes = [places[cause] for row in (*chart.race, *chart.failing) if (cause := row.cause or "") in places]
    sequels = [_next_of(chart.rows, places[row.id]) for row in chart.race if row.id in places]
    vital = vital[:MOST_ROWS]
    near = [place + way * distance for distance in range(1, MOST_ROWS) for place in vital for way in (-1, 1)]
    kept = set[int]()
    lanes = set[int]()
    for place in (*vital, *sequels, *causes, *near):
        if 0 <= place < len(chart.rows) and len(kept) < MOST_ROWS and chart.rows[place].kind != "gap":
            with_it = lanes | _lanes(chart.rows[place])
            if len(with_it) <= MOST_LANES:
                kept = kept | {place}
                lanes = with_it
    rows = list[Row | int]()
    last = -1
    for place in [*sorted(kept), len(chart.rows)]:
        if place > last + 1:
            rows.append(sum(row.number if row.kind == "gap" else 1 for row in chart.rows[last + 1 : place]))
        rows += chart.rows[place : place + 1]
        last = place
    return rows


def _next_of(rows: Sequence[Row], place: int) -> int:
    """The next step of the same thread, such as the write that goes by a read."""
    return next((each for each in range(place + 1, len(rows)) if rows[each].lane == rows[place].lane), place)


def _heading(chart: Chart) -> Iterator[tuple[str, Font, str]]:
    room = WIDTH - 2 * MARGIN
    yield from ((line, _HEADLINE, BAD if chart.failed else INK) for line in _HEADLINE.wrapped(chart.headline, room, 3))
    for remark in [*chart.remarks[:MOST_REMARKS], *_rest(chart.remarks, MOST_REMARKS)]:
        yield from ((line, _REMARK, INK) for line in _REMARK.wrapped(remark, room, 3))


def _row(chart: Chart, row: Row, x: int, y: int, beside: int | None) -> Iterator[str]:
    tag = _TAG.fitted((chart.tags.get(row.id) or row.fate or "").upper(), 120)
    is_cause = any(row.id == each.id for each in (*chart.race, *chart.mishaps))
    is_harmless = row.fate == "dropped" and row.id not in chart.tags
    tone = RACE if is_cause else MUTED if is_harmless else BAD if tag else None
    text = f"{row.text} => {', '.join(row.events)}" if row.events else row.text
    left = (beside or x) + 19
    if beside is not None:
        text = f"{_STEP.fitted_name(chart.lanes[row.lane], 200)} {_verb(row)}{text}"
    text = _STEP.fitted(text, WIDTH - MARGIN - _TAG.width(tag) - 16 - left)
    if tone is not None:
        yield _box(MARGIN - 8, y, WIDTH - 2 * MARGIN + 16, ROW - 2, f'fill="{tone}" opacity=".1"')
        yield _TAG.draw(WIDTH - MARGIN, y + 4, tag, tone, "end")
    yield _NUMBER.draw(MARGIN, y + 4, "end" if row.kind in ("waits", "crashes") else row.id, MUTED)
    yield f'<circle cx="{x}" cy="{y}" r="5" fill="{hue(row.lane)}"/>'
    if beside is None:
        yield _box(left - 7, y, round(_STEP.width(text)) + 12, 20, f'fill="#fff" stroke="{tone or "#d9d6cd"}"')
    yield _STEP.draw(left, y + 5, text, INK)


def _verb(row: Row) -> str:
    return "misses " if row.fate in ("lost", "dropped") else _VERBS.get(row.kind, "")


def _arrow(row: Row, xs: dict[int, int], ys: dict[str, int], under: int) -> str:
    assert row.other is not None
    start = complex(xs[row.other], ys.get(row.cause or "", ys[row.id] - 16))
    end = complex(xs[row.lane], ys[row.id])
    colour = hue(row.other)
    if row.kind == "waits":  # it points at whoever is waited for, and may pass under its own text
        start, end, colour = end + under * 1j, complex(start.real, end.imag + under), BAD
    bend = end - 28 - 8j if start.real == end.real else start
    way = (end - bend) / abs(end - bend)
    dashes = "" if row.kind in ("message", "waits") else ' stroke-dasharray="4 4"'
    line = f"M{at(start)}Q{at(bend)} {at(end - 14 * way)}"
    shaft = f'<path d="{line}" fill="none" stroke="{colour}" stroke-width="1.5"{dashes}/>'
    return shaft + arrowhead(end - 6 * way, way, colour)


def _quotes(chart: Chart) -> Iterator[tuple[str, str]]:
    """The source line of each step that raced or failed. Waits are all named, and a line that they share comes once."""
    for row in (*chart.race, *chart.mishaps[:3]):
        if line := _source_line(chart, row):
            yield f"{_name(chart, row)}, {line}", RACE
    failing = [row for row in chart.failing if all(row.id != each.id for each in chart.race)]
    listed = failing[:MOST_LISTED]
    for place, row in enumerate(listed, 1):
        line = _source_line(chart, row)
        if row.kind == "waits":
            yield f"{_name(chart, row)} {row.text}", BAD
            if line and (place == len(listed) or line != _source_line(chart, listed[place])):
                yield f"at {line}", MUTED
        elif line or chart.is_loop:
            yield f"{_name(chart, row)}, {line or row.text}", BAD
    yield from ((line, MUTED) for line in (*_rest(failing, MOST_LISTED), *chart.details[:8], *_rest(chart.details, 8)))


def _name(chart: Chart, row: Row) -> str:
    return _QUOTE.fitted_name(chart.lanes[row.lane], 250)


def _source_line(chart: Chart, row: Row) -> str:
    if row.source is None or row.source >= len(chart.sources) or not row.marked:
        return ""
    source = chart.sources[row.source]
    number = row.marked[-1]
    line = "".join(source.lines[max(0, number - source.first) :][:1]).strip()
    return printable(f"{source.file}:{number}: {line}")


def _rest(some: Sequence[object], shown: int) -> list[str]:
    return [f"... and {len(some) - shown:,} more"] if len(some) > shown else []


def _box(x: int, middle: int, width: int, height: int, paint: str) -> str:
    return f'<rect x="{x}" y="{middle - height // 2}" width="{width}" height="{height}" rx="6" {paint}/>'
