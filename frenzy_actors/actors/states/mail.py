"""What is on its way to one actor, as a value. The rules of order are those of pending_mail.py."""

import math
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from ...core.choice import Bounds
from ...core.record import RUNTIME
from ..messages import END_OF_TIME, INSTANT, Delivery, Start
from .freezing import Constant, Freezer
from .tables import Detail, Memo, NeedsDetail, Numbering


class Sort(IntEnum):
    START = 0
    MAIL = 1
    TIMER = 2
    #: A timer for after the run's end.
    LATER = 3


class Letter(NamedTuple):
    sort: Sort
    #: Whose other letters it keeps its order with.
    queue: str
    sender: str
    to: str
    body: Constant
    can_go_wrong: bool
    delay: float
    #: When a timer is due, and when the letter would arrive if nothing were late. 0 where that is not kept track of.
    due: float
    nominal: float

    @property
    def lane(self) -> tuple[object, ...]:
        """A fair scheduler leaves no lane waiting for ever."""
        return self.to, self.sort, self.queue, self.delay


#: The nominal time of mail, where that is left out.
_UNKNOWN = -1.0


class Mail:
    """Numbers letters and inboxes. An inbox is a tuple of letters' numbers, by queue and then in the order sent.

    The empty inbox is number 0.
    """

    def __init__(self, freezer: Freezer, bounds: Bounds, detail: Detail, seconds: float) -> None:
        self.letters: Numbering[Letter] = Numbering()
        self.inboxes: Numbering[tuple[int, ...]] = Numbering(())
        #: For an inbox, each letter that could come next, with the inbox that is then left.
        self.offers = Memo(self._offers)
        #: For an inbox and a letter, the inbox with that letter added.
        self.added = Memo(self._added)
        #: For an inbox whose actor has stopped, what is left: others' timers.
        self.ended = Memo(self._ended)
        #: For an inbox and some seconds, the inbox with each timer due that much sooner.
        self.advanced = Memo(self._advanced)
        self.has_timers = self.has_later_timers = False
        self._freezer = freezer
        self._bounds = bounds
        self._detail = detail
        self._keeps_due = detail.clock is not None or bounds.max_delay == 0
        self._last = min(seconds + INSTANT, END_OF_TIME) if detail.horizon else math.inf

    def letter(self, delivery: Delivery, now: float, nominal: float, behind: str | None = None) -> int:
        """A letter that is sent at this time. It may come `behind` the mail of another than its sender."""
        sender = delivery.sender
        due = delivery.due
        delay = 0.0 if due is None else round(due - now, 9)
        if due is None:
            sort = Sort.START if type(delivery.body) is Start else Sort.MAIL
            queue = "" if self._bounds.order == "causal" else behind or sender
            nominal = nominal if self._detail.mail_times or not nominal else _UNKNOWN
        elif nominal == _UNKNOWN:
            raise NeedsDetail(replace(self._detail, mail_times=True))
        else:
            sort = Sort.TIMER if nominal + delay <= self._last else Sort.LATER
            queue = sender
            self.has_timers = True
            self.has_later_timers |= sort is Sort.LATER
        return self.letters.number(
            Letter(
                sort,
                queue,
                sender,
                delivery.to,
                self._freezer.value(sender, delivery.body),
                can_go_wrong=delivery.cause is not None and sort is not Sort.START and sender != delivery.to,
                delay=delay,
                due=due if due is not None and self._keeps_due else 0.0,
                nominal=round(nominal + delay, 9) if self._detail.horizon else 0.0,
            )
        )

    def is_first_start(self, letter: Letter) -> bool:
        return letter.sort is Sort.START and letter.sender == RUNTIME

    def _offers(self, inbox: int) -> list[tuple[int, int]]:
        held = self.inboxes.values[inbox]
        offers = []
        queue = None
        shortest = math.inf
        for place, number in enumerate(held):
            letter = self.letters.values[number]
            if letter[:2] != queue:
                queue = letter[:2]
                shortest = math.inf
            if letter.delay < shortest and letter.sort is not Sort.LATER:
                shortest = letter.delay
                offers.append((number, self.inboxes.number(held[:place] + held[place + 1 :])))
            if letter.sort is Sort.START:
                break
        return offers

    def _added(self, key: tuple[int, int]) -> int:
        letters = self.letters.values
        held = (*self.inboxes.values[key[0]], key[1])
        return self.inboxes.number(tuple(sorted(held, key=lambda number: letters[number][:2])))

    def _ended(self, inbox: int) -> int:
        held = [(number, self.letters.values[number]) for number in self.inboxes.values[inbox]]
        return self.inboxes.number(tuple(n for n, each in held if each.sort >= Sort.TIMER and each.sender != each.to))

    def _advanced(self, key: tuple[int, float]) -> int:
        held = (self.letters.values[number] for number in self.inboxes.values[key[0]])
        moved = (each._replace(due=max(0.0, round(each.due - key[1], 9))) for each in held)
        return self.inboxes.number(tuple(map(self.letters.number, moved)))
