"""How long a controlled run may go without a step."""

import os

from ...core.errors import BadInput
from ...core.process.watchdog import LOOK_SECONDS

#: A thread may be blocked for this long, and may compute for three times as long, before its next step.
SECONDS = 3.0
IF_ONLY_SLOW = "If it is only slow, set FRENZY_WATCHDOG to more seconds."


def patience() -> float:
    given = os.environ.get("FRENZY_WATCHDOG") or SECONDS
    try:
        return max(LOOK_SECONDS, float(given))
    except ValueError:
        raise BadInput(f"FRENZY_WATCHDOG must be a number of seconds, such as 30, not {given!r}") from None
