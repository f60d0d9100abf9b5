"""Reads a board file, typed or saved from a spreadsheet."""

from pathlib import Path

from ...core.errors import BadInput, quoted
from ..kit.board import Cell
from ..kit.textfile import read_text
from .rules import FEWEST_LINE_CELLS, LARGEST_DRAWING, MOST_LINE_CELLS, Layout, as_rows
from .sheet import MARKS, Row, is_comment, sheet_rows

TAB_STOP = 8


def load_drawing(path: Path) -> Layout:
    lines = _rows(read_text(path).split("\n"))
    cells: set[Cell] = set()
    starts: dict[str, tuple[Cell, str]] = {}
    place = "line 1, column 1"
    for row, (number, text) in enumerate(lines):
        for column, mark in enumerate(text):
            place = f"line {number}, column {column + 1}"
            if max(row, column) >= LARGEST_DRAWING:
                raise BadInput(f"{path}, {place}: a drawing is at most {LARGEST_DRAWING} by {LARGEST_DRAWING}")
            if mark in ("", " ", "."):
                continue
            if len(mark) > 1:
                raise BadInput(f"{path}, {place}: a cell holds one of # B P . or nothing, not {quoted(mark)}")
            if mark not in MARKS:
                raise BadInput(f"{path}, {place}: unknown character {quoted(mark)}; use # B P . or a space")
            cells.add((column, row))
            if len(cells) > MOST_LINE_CELLS:
                raise BadInput(f"{path}, {place}: a drawing has at most {MOST_LINE_CELLS:,} line cells")
            if (rival := mark.upper()) in starts:
                raise BadInput(f"{path}, {place}: a second {rival}; the first is at {starts[rival][1]}")
            if rival != "#":
                starts[rival] = ((column, row), place)
    if len(cells) < FEWEST_LINE_CELLS:
        raise BadInput(
            f"{path}, {place}: too few line cells: the drawing ends with {len(cells)}, "
            f"and three colours need {FEWEST_LINE_CELLS}"
        )
    blue, pink = (starts[rival][0] if rival in starts else None for rival in "BP")
    return Layout(as_rows(cells, max(len(text) for _, text in lines), len(lines)), blue, pink)


def _rows(lines: list[str]) -> list[Row]:
    """From the first row that has anything in it to the last, each up to its last mark."""
    if (sheet := sheet_rows(lines)) is None:
        numbered = enumerate(lines, 1)
        rows: list[Row] = [(at, line.rstrip().expandtabs(TAB_STOP)) for at, line in numbered if not is_comment(line)]
    else:
        rows = [(at, cells[: max((n for n, cell in enumerate(cells, 1) if cell), default=0)]) for at, cells in sheet]
    drawn = [index for index, (_, marks) in enumerate(rows) if marks]
    return rows[drawn[0] : drawn[-1] + 1] if drawn else []
