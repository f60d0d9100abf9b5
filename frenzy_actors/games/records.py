"""What a game may leave in the saves, beyond a best score."""

from typing import Annotated

import msgspec

MOST_STARS = 3

#: No game gets near the upper bound. It keeps a damaged file's numbers from overrunning the screen.
Count = Annotated[int, msgspec.Meta(ge=0, le=10**12)]


class Rating(msgspec.Struct, frozen=True):
    """How well a level was won."""

    stars: Annotated[int, msgspec.Meta(ge=1, le=MOST_STARS)]
    #: A percentage, in a game that has points.
    points: Annotated[int, msgspec.Meta(ge=0, le=100)] = 0


class Run(msgspec.Struct, frozen=True):
    """One go at a mode that has no end, as a row of its top-ten table."""

    score: Count
    wave: Count
    seconds: Count
    #: As 2026-01-31.
    date: Annotated[str, msgspec.Meta(pattern=r"^([0-9]{4}-[0-9]{2}-[0-9]{2})?\Z")] = ""
