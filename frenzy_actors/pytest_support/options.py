"""What to search a test with: its marker's keywords, then the suite's options, then the defaults."""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pytest

from ..core.choice import Bounds
from ..core.errors import BadInput
from ..core.options import check_whole
from ..plain.engine import plain_bounds
from ..search.search import check_strategy

MARKER_RUNS = 200
_BOUNDS = ("max_delay", "order", "lose", "duplicate", "max_steps", "allow_crashes")
_KEYWORDS = ("runs", "seed", "strategy", "trace", "watch", "replay", *_BOUNDS)


@dataclass(frozen=True)
class Options:
    runs: int
    seed: int
    strategy: str
    bounds: Bounds
    watch: object
    #: Where a failure's trace goes, and a committed trace to follow first.
    trace: Path | None
    replay: Path | None


def closest_marker(item: pytest.Item) -> pytest.Mark | None:
    """`frenzy` or `no_frenzy`: a test's own overrules its class's, and that its module's."""
    return next((each for each in item.iter_markers() if each.name in ("frenzy", "no_frenzy")), None)


def suite_options(suite: Mapping[str, Any]) -> Options:
    """For a test with no marker. `suite` has each flag by its name, and None for one that was not given."""
    if suite["runs"] is not None and suite["runs"] < 1:
        raise BadInput(f"--frenzy-runs must be 1 or more, not {suite['runs']}")
    return _options(_defaults(suite) | {"runs": suite["runs"] or MARKER_RUNS, "allow_crashes": not suite["no_crashes"]})


def marked_options(suite: Mapping[str, Any], marker: pytest.Mark, item: pytest.Item) -> Options:
    if marker.args or not marker.kwargs.keys() <= set(_KEYWORDS):
        raise BadInput(f"the frenzy marker takes only these keywords: {', '.join(_KEYWORDS)}")
    given = _defaults(suite) | dict(marker.kwargs)
    if (replay := _path(given, "replay")) is not None:
        places = [folder / replay for folder in (item.path.parent, item.config.rootpath, Path.cwd())]
        given["replay"] = next((each for each in places if each.exists()), places[0])
    return _options(given)


def _defaults(suite: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "runs": MARKER_RUNS,
        "seed": suite["seed"] or 0,
        "strategy": suite["strategy"] or "mixed",
        "max_delay": suite["max_delay"],
        "watch": False if suite["no_watch"] else suite["watch"] or True,
    }


def _options(given: Mapping[str, Any]) -> Options:
    bounds = plain_bounds(**{name: given[name] for name in _BOUNDS if name in given})
    check_strategy(given["strategy"], bounds)
    if given["strategy"] == "states":
        raise BadInput("the search by states is for a System or a game; for a test, use the strategy exhaustive")
    runs, seed = check_whole(given["runs"], "runs", least=1), check_whole(given["seed"], "seed")
    return Options(runs, seed, given["strategy"], bounds, given["watch"], _path(given, "trace"), _path(given, "replay"))


def _path(given: Mapping[str, Any], name: str) -> Path | None:
    value = given.get(name)
    if value is not None and not isinstance(value, str | PathLike):
        raise BadInput(f"{name} is the name of a file, not {reprlib.repr(value)}")
    return Path(value) if value else None
