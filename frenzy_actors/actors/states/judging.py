"""The laws as a part of the state: each distinct question is put once, to a thawed copy of them."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn

from ...core.text.describe import describe_error
from ..actor import AnyActor, is_ctrl_c
from ..journal import judge
from ..laws import Laws, judge_actors, judge_end, judge_goals, unmet_goals
from ..messages import Delivery, plain
from ..searchable import Case
from .freezing import Constant, Freezer, Frozen, Owner
from .handlers import Handlers
from .objects import Refusal
from .tables import Detail, Memo, NeedsDetail, Numbering

#: In place of the laws' number: one is broken, or they raised.
BROKEN = -1
THE_LAWS = "the laws"


class _Unknown:
    """Stands for a number that states leave out. Laws may keep it, and any other use starts a search that has it."""

    def __init__(self, detail: Detail) -> None:
        self._detail = detail

    def __bool__(self) -> bool:
        if self._detail.clock == THE_LAWS:
            self.use()
        return True

    def use(self, *arguments: object) -> NoReturn:
        raise NeedsDetail(self._detail)

    __getattr__ = use


_BINARY = ("add", "sub", "mul", "truediv", "floordiv", "mod", "divmod", "pow", "and", "or", "xor", "lshift", "rshift")
_OTHERS = ("eq", "ne", "lt", "le", "gt", "ge", "hash", "int", "float", "index", "round", "neg", "abs", "repr", "format")
for _operation in (*_BINARY, *(f"r{each}" for each in _BINARY), *_OTHERS):
    setattr(_Unknown, f"__{_operation}__", _Unknown.use)


class Judging:
    def __init__(self, case: Case, freezer: Freezer, handlers: Handlers, detail: Detail) -> None:
        self.states: Numbering[Frozen] = Numbering()
        #: For the laws' state, a delivery's events and its number: their next state.
        self.after_events = Memo(self._after_events)
        self._case = case
        self._freezer = freezer
        self._handlers = handlers
        self._detail = detail
        #: One copy of each actor's state serves every law that looks at it.
        self._copies = Memo(handlers.thaw)

    def after_actors(self, number: int, actors: Sequence[int], delivery: int | None) -> int:
        """The laws' next state, once they have seen these actors."""
        laws = self._thaw(number, delivery)
        return self._numbered(laws) if self._holds(laws, lambda: judge_actors(laws, self._living(actors))) else BROKEN

    def goals_unmet(self, number: int, actors: Sequence[int]) -> tuple[str, ...]:
        try:
            unmet = unmet_goals(self._thaw(number, None), self._living(actors))
        except Exception as error:
            raise Refusal(f"Laws.eventually gave no answer: {describe_error(error)}") from error
        self._freezer.shared.check(THE_LAWS)
        return unmet

    def ends_well(self, number: int, actors: Sequence[int], cast: Sequence[str], now: float, count: int) -> bool:
        """Judge a run that has no step left."""
        program = self._case.program
        states = self._handlers.states.values
        laws = self._freezer.thaw(self.states.values[number])
        living = self._living(actors)
        laws.delivery = laws.delivery or self._delivery(count)
        seconds = round(now, 6) if self._detail.clock else _Unknown(replace(self._detail, clock=THE_LAWS))

        def finish() -> None:
            summary: dict[str, Any] = {"game": program.name, "seed": self._case.seed, "seconds": seconds}
            if self._handlers.keeps_dead:
                first = {states[each].name: self._handlers.thaw(states[each].first or each) for each in actors if each}
                summary |= plain(program.summary({name: first[name] for name in cast}, living))
            judge_end(laws, summary)
            judge_goals(laws, living)

        try:
            return self._holds(laws, finish)
        finally:
            self._freezer.shared.accept_changes()

    def check_copies(self) -> None:
        """Laws that change an actor have spoilt the copies that later questions were put with."""
        for number, actor in self._copies.items():
            state = self._handlers.states.values[number]
            if self._freezer.freeze([Owner(state.name, actor)]) != [state.fields] or actor._context.reads_clock:
                raise Refusal(f"the laws changed a field of {state.name} or read its clock, and may only read fields")

    def _after_events(self, key: tuple[int, tuple[Constant, ...], int]) -> int:
        laws = self._thaw(key[0], key[2])
        delivery = Delivery("", "", None, n=laws.delivery, events=[each.value for each in key[1]])  # type: ignore[misc]
        return self._numbered(laws) if self._holds(laws, lambda: judge(laws, [delivery])) else BROKEN

    def _thaw(self, number: int, delivery: int | None) -> Laws:
        laws: Laws = self._freezer.thaw(self.states.values[number])
        if delivery is not None:
            laws.delivery = self._delivery(delivery)
        return laws

    def _delivery(self, number: int) -> Any:
        return number if self._detail.count else _Unknown(replace(self._detail, count=True))

    def _numbered(self, laws: Laws) -> int:
        self._freezer.shared.check(THE_LAWS)
        if not self._detail.count:
            laws.delivery = 0
        return self.states.number(self._freezer.freeze([Owner(THE_LAWS, laws)])[0])

    def _living(self, actors: Sequence[int]) -> Mapping[str, AnyActor]:
        states = self._handlers.states.values
        return {states[each].name: self._copies[each] for each in actors if states[each].alive}

    def _holds(self, laws: Laws, ask: Callable[[], None]) -> bool:
        try:
            ask()
        except NeedsDetail as need:  # `broken` uses the numbers that it is given, but by then they do not matter
            if not any(frame.f_code is Laws.broken.__code__ for frame, _ in traceback.walk_tb(need.__traceback__)):
                raise
            return False
        except BaseException as error:  # as in a run, where pytest.fail and sys.exit fail it too
            if is_ctrl_c(error):
                raise
            return False
        return not laws.violations
