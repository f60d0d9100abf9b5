"""The two engines, as marking uses them: each run is announced to a watchdog, and an unfit file is refused."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ...actors.engine import ActorEngine, ActorRun
from ...actors.messages import Delivery
from ...actors.schedulers.controlled import ControlledScheduler
from ...actors.searchable import Case
from ...core.choice import Chooser
from ...core.inspection import Observer
from ...threads import AsUsual, ThreadEngine, ThreadRun
from ...threads import Case as ThreadCase
from ..actor_scenario import ActorScenario
from ..lesson import Lesson
from ..solution import Solution
from ..thread_scenario import ThreadScenario
from .sharing import SharingWatch

#: A run that takes more steps than this is stuck.
MAX_STEPS = 5000


class OnActors(ActorEngine):
    remarks_on_fifo = False  # to a student, "nothing overtook anything" would read as "there is no race"

    def __init__(
        self, lesson: Lesson, solution: Solution, number: int, tick: Callable[[], None], *, by_states: bool = False
    ) -> None:
        """A search by states sees a loop for what it is, and needs no limit on steps."""
        bounds = replace(lesson.bounds, max_steps=None if by_states else MAX_STEPS)
        super().__init__(partial(ActorScenario, lesson, solution, number, lesson.new_world()), bounds)
        self._solution = solution
        self._tick = tick
        self._ours = ActorScenario(lesson, None, number).our_actors()

    @property
    def reads_clock(self) -> bool:
        return self._read_clock

    def begin(self, case: Case, lines: list[Delivery]) -> ControlledScheduler:
        self._tick()
        return super().begin(case, lines)

    def play(self, case: Case, chooser: Chooser, observers: Sequence[Observer] = ()) -> ActorRun:
        assert isinstance(case.program, ActorScenario)
        watch = SharingWatch(chooser, case.program)
        run = super().play(case, watch, observers)
        watch.look()
        if watch.changed is not None and len(watch.ran - self._ours) > 1:
            raise self._solution.unfit(
                f"a handler changes {watch.changed}, which all your actors share. Each has a thread of its own, "
                "so keep it on self, and share by messages"
            )
        return run


class OnThreads(ThreadEngine):
    remarks_on_fifo = False

    def __init__(self, lesson: Lesson, solution: Solution, number: int, tick: Callable[[], None]) -> None:
        self._scenario = ThreadScenario(lesson, solution, number)
        self._tick = tick
        super().__init__(self._scenario, replace(lesson.bounds, max_steps=MAX_STEPS), watch=True)
        self.reads_clock = False

    def play(
        self, case: ThreadCase, chooser: Chooser, observers: Sequence[Observer] = (), as_usual: AsUsual | None = None
    ) -> ThreadRun:
        self._tick()
        run = super().play(case, chooser, observers, as_usual)
        self.reads_clock |= run.reads_clock
        if self._scenario.unfit is not None:
            raise self._scenario.unfit
        return run
