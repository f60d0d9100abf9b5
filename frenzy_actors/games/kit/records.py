"""What a game may leave in the saves, beyond a best score."""

from typing import Annotated

import msgspec

MOST_STARS = 3
#: The name of a kept run, which begins with the date and time in UTC.
RUN_FILE = r"[0-9]{8}-[0-9]{6}-[0-9]{6}-[a-z0-9-]{1,40}\.jsonl\.gz"

#: No game gets near the upper bound. It keeps a damaged file's numbers from overrunning the screen.
Count = Annotated[int, msgspec.Meta(ge=0, le=10**12)]


class Rating(msgspec.Struct, frozen=True):
    """How well a level was won."""

    #: A hint can cost a win its only star.
    stars: Annotated[int, msgspec.Meta(ge=0, le=MOST_STARS)]
    #: A percentage, in a game that has points.
    points: Annotated[int, msgspec.Meta(ge=0, le=100)] = 0


class Footage(msgspec.Struct, frozen=True):
    """Where a record can be watched: a file in the folder of runs, and the run's time at which that game began."""

    file: Annotated[str, msgspec.Meta(pattern=rf"^{RUN_FILE}\Z")]
    since: Annotated[float, msgspec.Meta(ge=0, le=1e9)] = 0.0


class Run(msgspec.Struct, frozen=True, omit_defaults=True):
    """One go at a mode that is played for a score, as a row of its top-ten table."""

    score: Count
    #: Or the stage, in Swarm.
    wave: Count
    seconds: Count
    #: As 2026-01-31.
    date: Annotated[str, msgspec.Meta(pattern=r"^([0-9]{4}-[0-9]{2}-[0-9]{2})?\Z")] = ""
    footage: Footage | None = None
    won: bool = False
