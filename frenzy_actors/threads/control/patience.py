"""How long a controlled run may go without a step."""

import os
from contextlib import suppress

from ...core.process.watchdog import LOOK_SECONDS

#: A thread may be blocked for this long, and may compute for three times as long, before its next step.
SECONDS = 3.0
IF_ONLY_SLOW = "If it is only slow, set FRENZY_WATCHDOG to more seconds."


def patience() -> float:
    with suppress(KeyError, ValueError):
        return max(float(os.environ["FRENZY_WATCHDOG"]), LOOK_SECONDS)
    return SECONDS
