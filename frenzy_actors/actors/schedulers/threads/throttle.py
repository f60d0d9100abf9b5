"""Says when there is room to release a timer.

Thousands of runnable threads would spend their time fighting over the GIL. Mail that has been sent is
never held back, so the throttle works at the source: each actor that has mail takes a place, and a due
timer waits until a place is free. An actor that stays busy for long loses its place, so one that
blocks, or is flooded, cannot stall the others. Only the holder of the scheduler's lock may use this.
"""

from ...actor import Context

#: Once every place has been taken, timers wait until few are, since one batch takes less time than one by one.
PLACES, FEW_PLACES = 32, 2
#: They wait too while one of those few has more mail than this. Or the senders would run on until
#: thousands of messages waited for one receiver, and each would be out of the cache by its turn.
BACKLOG = 8
#: An actor keeps its place for this long.
PLACE_SECONDS = 0.1


class Throttle:
    def __init__(self) -> None:
        #: How many actors have mail. The scheduler counts one in as it tells it the first message.
        self.busy = 0
        #: Which of them have a place, and since when.
        self.places: dict[Context, float] = {}
        #: Whether the last release of timers took every place.
        self.crowded = False

    def rest(self, context: Context) -> bool:
        """Note that an actor has no more mail. Returns whether this is the moment to release timers."""
        places = self.places
        if context.backlog:
            context.backlog = 0
            self.busy -= 1
            places.pop(context, None)
        return not self.crowded or (len(places) <= FEW_PLACES and all(each.backlog <= BACKLOG for each in places))

    def take_back_places(self, now: float) -> None:
        for context in [context for context, since in self.places.items() if since < now - PLACE_SECONDS]:
            del self.places[context]
