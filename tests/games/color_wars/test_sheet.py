import csv
import io
from pathlib import Path

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from frenzy_actors.core.errors import BadInput
from frenzy_actors.games.color_wars.drawing import load_drawing
from frenzy_actors.games.color_wars.rules import Layout
from tests.commands import written

CROSS = ["  B  ", "  #  ", "P####", "  #  "]
CROSS_LAYOUT = Layout(("..#..", "..#..", "#####", "..#.."), blue=(2, 0), pink=(0, 2))

separators = pytest.mark.parametrize("separator", ["\t", ",", ";"])


def loaded(text):
    return load_drawing(Path(written("b.csv", text)))


def saved(rows, separator, **dialect):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, **dialect).writerows([cell.strip() for cell in row] for row in rows)
    return file.getvalue()


WAYS = {
    "as it is": lambda separator: saved(CROSS, separator),
    "quoted": lambda separator: saved(CROSS, separator, quoting=csv.QUOTE_ALL),
    "short rows": lambda separator: saved([row.rstrip() for row in CROSS], separator),
    "dots": lambda separator: saved([row.replace(" ", ".") for row in CROSS], separator),
    "padded cells": lambda separator: saved(CROSS, separator).replace(separator, f" {separator} "),
    "unused cells": lambda separator: saved([row.ljust(256) for row in ["", *CROSS, "", ""]], separator),
    "a comment in a cell": lambda separator: saved([["; a cross, small", *"    "], *CROSS], separator),
    "a typed comment": lambda separator: "; a cross, small\n" + saved(CROSS, separator),
    "a line for Excel": lambda separator: f"sep={separator}\r\n" + saved(CROSS, separator),
    "utf-16": lambda separator: saved(CROSS, separator).encode("utf-16"),
}


@separators
@pytest.mark.parametrize("way", WAYS)
def test_a_board_from_a_spreadsheet_is_the_board_that_was_drawn(separator, way):
    assert loaded(WAYS[way](separator)) == CROSS_LAYOUT


@separators
@pytest.mark.parametrize(
    ("drawn", "rows"),
    [
        ([" ##", " # "], (".##", ".#.")),
        (["#  ", " # ", "  #"], ("#..", ".#.", "..#")),
        (["##", "  ", " #"], ("##", "..", ".#")),
        (["# ", "# ", " #"], ("#.", "#.", ".#")),
    ],
)
def test_empty_cells_keep_their_places(separator, drawn, rows):
    assert loaded(saved(drawn, separator)).rows == rows


@separators
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text("# ", min_size=4, max_size=4), min_size=2, max_size=5))
def test_any_sheet_reads_like_the_same_drawing_typed(separator, rows):
    assume(sum(row.count("#") for row in rows) >= 3 and any("#" in row[:-1] for row in rows))
    assert loaded(saved(rows, separator)) == loaded("\n".join(rows))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("\t.#.\n\t###\n", (".........#.", "........###")),
        ("\t#\n\t#\n\t#\n", ("........#",) * 3),
        ("\t#\n#########\t\n", ("........#", "#########")),
        ("#\t#\n#########\n#\t#\n", ("#.......#", "#########", "#.......#")),
        ("##\t##\n", ("##......##",)),
        ("; a, b\n;#;#\n###\n", ("###",)),
    ],
)
def test_tabs_in_a_typed_drawing_are_still_tab_stops_and_semicolons_still_comments(text, rows):
    assert loaded(text).rows == rows


@separators
@pytest.mark.parametrize(("cell", "cause"), [("##", "a cell holds one of .* not '##'"), ("x", "unknown character 'x'")])
def test_a_bad_cell_is_named_with_its_place(separator, cell, cause):
    with pytest.raises(BadInput, match=f"line 4, column 3: {cause}"):
        loaded(saved([*CROSS[:3], ["", "", cell, "", ""]], separator))


def test_a_column_of_notes_is_blamed_and_so_is_a_stray_comma_in_a_typed_drawing():
    with pytest.raises(BadInput, match=r"line 1, column 3: .* not 'top'"):
        loaded("#,#,top\n#,,bottom\n")
    with pytest.raises(BadInput, match="line 2, column 3: unknown character ','"):
        loaded("####\n##,#\n")
