"""Tells a board that a spreadsheet saved from one that was typed, and finds its cells."""

import csv
import re
from collections.abc import Sequence

MARKS = "#BPbp."

#: A line's number in the file, and its cells.
Row = tuple[int, Sequence[str]]


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(";")


def sheet_rows(lines: Sequence[str]) -> list[Row] | None:
    """The rows without the comments, if the lines have a cell for each mark. An empty cell is an empty string."""
    drawn = [line for line in lines if not is_comment(line.lstrip('"')) and line.strip()]
    # A row whose first cell is empty begins with a semicolon, as a comment does. So those lines are rows only
    # if the other lines have semicolons too, or if there are no others.
    if not drawn or any(";" in line for line in drawn):
        rows = [row for row in _split(lines, ";") if not _is_comment_between_semicolons(row[1])]
        return rows if _mostly_single(rows) or _all_have(";", drawn) else None
    for separator in ",\t":
        if any(separator in line for line in drawn):
            rows = [row for row in _split(lines, separator) if not is_comment(row[1][0])]
            if separator == ",":
                return rows if _mostly_single(rows) or _all_have(",", drawn) else None
            return rows if _tabs_part_cells(drawn, rows) else None
    return None


def _all_have(separator: str, lines: Sequence[str]) -> bool:
    return len(lines) > 1 and all(separator in line for line in lines)


def _split(lines: Sequence[str], separator: str) -> list[Row]:
    rows: list[Row] = []
    for number, line in enumerate(lines, 1):
        if separator != ";" and is_comment(line):
            continue
        quoted = '"' in line and len(line) < csv.field_size_limit()
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if quoted else None
        rows.append((number, [cell.strip() for cell in cells or line.split(separator)]))
    return rows


def _is_comment_between_semicolons(cells: Sequence[str]) -> bool:
    """It was quoted, or it begins with a semicolon and has words but no mark."""
    filled = [cell for cell in cells if cell]
    has_words = any(len(cell) > 1 for cell in filled) and all(cell.strip(MARKS) for cell in filled)
    return is_comment(cells[0]) or (not cells[0] and has_words)


def _mostly_single(rows: Sequence[Row]) -> bool:
    """Whether the cells hold one character each, but for slips of the hand that are worth pointing out."""
    lengths = [len(cell) for _, cells in rows for cell in cells if cell]
    return lengths.count(1) >= 0.75 * len(lengths)


def _tabs_part_cells(drawn: Sequence[str], rows: Sequence[Row]) -> bool:
    """Whether the tabs stand between cells. In a typed drawing they move to the next tab stop."""
    tabs = {line.count("\t") for line in drawn}
    between_marks = any("\t" in line.strip() for line in drawn)
    if any(len(cell) > 1 for _, cells in rows for cell in cells):
        return between_marks and len(tabs) == 1 and min(tabs) > 1 and _mostly_single(rows)
    # With one mark a row, only a spreadsheet fills up each row with tabs to the same width.
    return between_marks or (len(tabs) == 1 and any(re.search(r"\S\t", line) for line in drawn))
