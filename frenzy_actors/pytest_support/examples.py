"""Hypothesis draws new examples each time, and minds how it is called. A run must repeat, so both are turned off."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ..core.libraries.renaming import Rename


def draws_examples(item: Any) -> bool:
    return "hypothesis" in sys.modules and getattr(item.function, "is_hypothesis_test", False) is True


@contextmanager
def same_examples(item: Any, seed: int) -> Iterator[None]:
    """Every schedule gets the same examples. None is shrunk or stored, since it may not be the example that failed."""
    if not draws_examples(item):
        yield
        return
    hypothesis = sys.modules["hypothesis"]
    function = item.function
    theirs = getattr(function, "_hypothesis_internal_use_settings", None) or hypothesis.settings.default
    checks = hypothesis.HealthCheck
    phases = hypothesis.Phase
    ours = hypothesis.settings(
        theirs,
        database=None,
        deadline=None,
        phases=[each for each in theirs.phases if each in (phases.explicit, phases.generate)],
        suppress_health_check=[*theirs.suppress_health_check, checks.too_slow, checks.differing_executors],
    )
    own_seed = getattr(function, "_hypothesis_internal_use_seed", None)
    values = {"use_settings": ours, "unwrapped_settings": ours, "use_seed": seed if own_seed is None else own_seed}
    with ExitStack() as leaving:
        for name, value in values.items():
            leaving.callback(Rename(function, f"_hypothesis_internal_{name}", value).apply())
        yield
