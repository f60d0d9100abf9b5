"""What to search a test with: its marker's keywords, then the suite's options, then the defaults."""

import math
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pytest

from ..core.choice import Bounds
from ..core.errors import BadInput
from ..core.options import Options, check_seconds, check_whole
from ..threads import thread_bounds

MARKER_RUNS = 200
#: For how long the event loop of a test with no marker may be held up. Many sound tests have a margin of 50 or 100 ms.
UNMARKED_HOLD = 0.045
_OF_THE_SEARCH = [each.name for each in fields(Options) if each.name != "max_states"]
_KEYWORDS = (*_OF_THE_SEARCH, "prove", "seconds", "trace", "replay")


@dataclass(frozen=True)
class Plan:
    options: Options
    bounds: Bounds
    #: Whether the test fails unless the search is complete.
    prove: bool
    seconds: float
    #: Where a failure's trace goes, and a committed trace to follow first.
    trace: Path | None
    replay: Path | None


def closest_marker(item: pytest.Item) -> pytest.Mark | None:
    """`frenzy` or `no_frenzy`: a test's own overrules its class's, and that its module's."""
    return next((each for each in item.iter_markers() if each.name in ("frenzy", "no_frenzy")), None)


def suite_plan(suite: Mapping[str, Any]) -> Plan:
    """For a test with no marker. `suite` has each flag by its name, and None for one that was not given."""
    if suite["runs"] is not None and suite["runs"] < 1:
        raise BadInput(f"--frenzy-runs must be 1 or more, not {suite['runs']}")
    plan = _plan(_defaults(suite) | {"runs": suite["runs"] or MARKER_RUNS, "allow_crashes": not suite["no_crashes"]})
    return replace(plan, bounds=replace(plan.bounds, max_hold=UNMARKED_HOLD)) if suite["max_delay"] is None else plan


def marked_plan(suite: Mapping[str, Any], marker: pytest.Mark, item: pytest.Item) -> Plan:
    if marker.args or not marker.kwargs.keys() <= set(_KEYWORDS):
        raise BadInput(f"the frenzy marker takes only these keywords: {', '.join(_KEYWORDS)}")
    # A test that sets only its runs must not escape its class's demand for a proof.
    prove = next((each.kwargs["prove"] for each in item.iter_markers("frenzy") if "prove" in each.kwargs), False)
    given = _defaults(suite) | dict(marker.kwargs, prove=prove)
    if (replay := _path(given, "replay")) is not None:
        places = [folder / replay for folder in (item.path.parent, item.config.rootpath, Path.cwd())]
        given["replay"] = next((each for each in places if each.exists()), places[0])
    return _plan(given)


def _defaults(suite: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "runs": MARKER_RUNS,
        "seed": suite["seed"] or 0,
        "strategy": suite["strategy"] or "mixed",
        "max_delay": suite["max_delay"],
        "watch": False if suite["no_watch"] else suite["watch"] or True,
        "keep_values": bool(suite["keep_values"]),
        "seconds": suite["seconds"],
    }


def _plan(given: Mapping[str, Any]) -> Plan:
    check_whole(given["runs"], "runs", least=1)
    options = Options(**{name: given[name] for name in _OF_THE_SEARCH if name in given})
    if options.strategy == "states":
        raise BadInput("the search by states is for a System or a game; for a test, use the strategy exhaustive")
    if prove := bool(given.get("prove")):
        options = replace(options, strategy="exhaustive")
    seconds = math.inf if given["seconds"] is None else check_seconds(given["seconds"], "seconds")
    return Plan(options, thread_bounds(options), prove, seconds, _path(given, "trace"), _path(given, "replay"))


def _path(given: Mapping[str, Any], name: str) -> Path | None:
    value = given.get(name)
    if value is not None and not isinstance(value, str | PathLike):
        raise BadInput(f"{name} is the name of a file, not {reprlib.repr(value)}")
    return Path(value) if value else None
