"""What a search by states tells its user beyond its counts."""

from collections import defaultdict
from collections.abc import Iterator

from ...core.errors import printable
from .freezing import Frozen, fields_in
from .judging import THE_LAWS
from .space import Space

#: A field with more values than this, or an inbox with more letters, may be growing without end.
_MANY_VALUES, _MANY_LETTERS = 50, 8


def causes_of_growth(space: Space) -> Iterator[str]:
    """Where the states came from, for a search that was cut short."""
    values: defaultdict[tuple[str, str], set[Frozen]] = defaultdict(set)
    owners = [(state.name, state.fields) for state in space.handlers.states.values[1:]]
    for owner, frozen in (*owners, *((THE_LAWS, each) for each in space.judging.states.values)):
        for field, value in fields_in(frozen).items():
            values[owner, field].add(value)
    if values and len(values[most := max(values, key=lambda key: len(values[key]))]) > _MANY_VALUES:
        yield printable(f"The field {most[1]!r} of {most[0]} took the most values: {len(values[most]):,}.")
    if len(longest := max(space.mail.inboxes.values, key=len)) > _MANY_LETTERS:
        cure = " With a max_delay of 0, no timer fires while mail waits." if space.mail.has_timers else ""
        name = space.mail.letters.values[longest[0]].to
        yield printable(f"As many as {len(longest):,} messages waited for {name}.{cure}")
    if space.detail.clock is not None:
        yield printable(f"The time is part of each state, since it is read by {space.detail.clock}.")
    if space.detail.count:
        yield "The number of deliveries is part of each state, since the laws compute with it."
