"""Reads a level from a TOML file."""

import math
import os
import re
from collections.abc import Mapping
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

from ...core.errors import BadInput, printable, quoted
from ..kit.textfile import read_text
from .level import LATEST_SECONDS, Entry, Level, Options
from .rules import FIRST_CHEESE, MICE, MOST_MICE, ROWS
from .toml_text import WrittenFloat, parse_toml

MOST_CHEESE = 1_000_000


def built_in(number: int) -> Options:
    with as_file(files("frenzy_actors.games.cats_vs_mice") / "levels" / f"{number}.toml") as path:
        return Options(load_level(path), number)


def load_level(path: Path) -> Level:
    try:
        table = _table(parse_toml(read_text(path)), ("name", "cheese", "mice"), required=("mice",))
        name = table.get("name", _name_of(path))
        mice = table["mice"]
        if not isinstance(name, str):
            raise ValueError(f"name must be text in quotes, not {_shown(name)}")
        cheese = _cheese(table.get("cheese", FIRST_CHEESE))
        if not isinstance(mice, list) or not mice:
            raise ValueError('mice must be a list of one or more, such as [{ at = 5, kind = "basic", row = 2 }]')
        if len(mice) > MOST_MICE:
            raise ValueError(
                f"mice entry {MOST_MICE + 1}: too many mice: {len(mice):,}, and the limit is {MOST_MICE:,}"
            )
        entries = [_entry(number, mouse) for number, mouse in enumerate(mice, 1)]
    except ValueError as error:
        raise BadInput(f"{path}: {error}") from None
    return Level(name, cheese, tuple(sorted(entries, key=lambda entry: entry.at)))


def _name_of(path: Path) -> str:
    """A file's name need not be valid text, but a level's goes into the trace and onto the screen."""
    return os.fsencode(path.stem).decode(errors="replace")


def _cheese(value: object) -> int:
    written = value.text if isinstance(value, WrittenFloat) else str(value).strip()
    if parts := re.fullmatch(r"\+?([1-9][0-9]{0,2})[.,]([0-9]{3})", written):
        small = f" or {parts[1]}" if parts[2] == "000" else ""
        raise ValueError(f"cheese = {written} is ambiguous: write {parts[1]}{parts[2]}{small}, with no separator")
    return int(_number(value, "cheese", MOST_CHEESE, whole=True))


def _entry(number: int, mouse: object) -> Entry:
    keys = ("at", "kind", "row")
    try:
        if not isinstance(mouse, dict):
            raise ValueError(f"it must be a table with at, kind and row, not {_shown(mouse)}")
        table = _table(mouse, keys, required=keys)
        kind = table["kind"].strip().lower() if isinstance(table["kind"], str) else None
        if kind not in MICE:
            raise ValueError(f"unknown kind {_shown(table['kind'])}; the kinds are {', '.join(MICE)}")
        at = _number(table["at"], "the time (at)", LATEST_SECONDS)
        return Entry(at, kind, int(_number(table["row"], "row", ROWS - 1, whole=True)))
    except ValueError as error:
        raise ValueError(f"mice entry {number}: {error}") from None


def _table(raw: Mapping[str, Any], known: tuple[str, ...], required: tuple[str, ...]) -> dict[str, Any]:
    table = {}
    for key, value in raw.items():
        if key.lower() not in known:
            raise ValueError(f"unknown key {quoted(key)}; the keys are {', '.join(known)}")
        if key.lower() in table:
            raise ValueError(f"the key {key.lower()} is given twice")
        table[key.lower()] = value
    for key in required:
        if key not in table:
            raise ValueError(f"the key {key} is missing")
    return table


def _number(value: object, name: str, most: int, *, whole: bool = False) -> float:
    if isinstance(value, str) and re.fullmatch(r"\s*-?[0-9]+(\.[0-9]+)?\s*", value):
        value = float(value)
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float)
        or (isinstance(value, float) and math.isnan(value))
    ):
        raise ValueError(f"{name} must be a number, not {_shown(value)}")
    if value < 0:
        raise ValueError(f"{name} is negative: {_shown(value)}; it must be from 0 to {most:,}")
    if value > most or (whole and value != int(value)):
        kind = "whole number" if whole else "number"
        raise ValueError(f"{name} must be a {kind} from 0 to {most:,}, not {_shown(value)}")
    return float(value)


def _shown(value: object) -> str:
    return quoted(value) if isinstance(value, str) else printable(str(value)[:40])
