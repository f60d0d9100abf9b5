"""The order of a set of strings follows a process's hash seed, so a trace holds only under the one that it had."""

from .process.restarting import HASH_SEED, VARIABLE
from .record import Header

#: The modes of traces in which a user's code runs. Our own games iterate no set.
USERS_MODES = ("plain", "system", "lab")
_CAUSE = "If the program goes through a set of strings, its order may not be the recorded one"


def doubt_about(header: Header) -> str | None:
    """Why this process may be unable to follow a trace, though the program is unchanged."""
    if header.mode not in USERS_MODES:
        return None
    if header.hash_seed is None:
        return f"{_CAUSE}: the trace was made with no {VARIABLE}, so each other process has an order of its own."
    if header.hash_seed != HASH_SEED:
        return f"{_CAUSE}: start Python with {VARIABLE}={header.hash_seed}, as it was then."
    return None
