"""The class that is being checked, and the three ways in which a scenario is played on a new object of it."""

import gc
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import partial
from itertools import islice
from typing import Any

from ..core.current import unwatched
from ..core.text.describe import describe_error
from ..core.text.masking import Mask
from ..instrument.sites.targets import as_target
from ..threads.current import current
from .fresh import Fresh
from .operations import Call, How
from .sandbox import Sandbox, Stopped
from .scenario import AFTER, BEFORE, History, Place
from .stages import Signal, Stage, Tasks, Threads
from .values import MOST_ITEMS, NONE, RAISES, Copier, Value, state_of

#: A call is taken never to return after so many steps, or in a play of one call at a time after so many seconds.
MOST_STEPS = 3000
PATIENCE = 60.0
NO_ARGUMENTS = Call("__init__", How.CALL)


class Subject:
    def __init__(
        self, make: Callable[..., object], construction: Call = NO_ARGUMENTS, *, is_async: bool = False
    ) -> None:
        self.make = make
        self.construction = construction
        self.is_async = is_async
        self.stage: Stage = Tasks() if is_async else Threads()
        self.sandbox = Sandbox()
        #: Known once an object has been made.
        self.kind: type | None = make if isinstance(make, type) else None
        #: The operations whose results have had to be awaited.
        self.awaited: set[str] = set()
        self._fresh: Fresh | None = None

    @property
    def name(self) -> str:
        return str(getattr(self.kind or self.make, "__name__", "The object"))

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Guards this thread, and leaves nothing of the plays behind: no state in the class, object or file."""
        with self.sandbox.guarding():
            try:
                yield
            finally:
                self.put_back()
                gc.collect()  # while a `__del__` can do no harm
                self.sandbox.remove()

    def put_back(self) -> None:
        if self._fresh is None and self.kind is not None:
            self._fresh = Fresh(self.kind)
        elif self._fresh is not None:
            self._fresh.restore()

    async def in_order(self, history: History) -> None:
        """All its calls are among those `before`."""
        await _Play(self, history).begin()

    async def together(self, history: History) -> None:
        play = _Play(self, history)
        stage = self.stage

        async def work(part: int) -> None:
            for place in history.scenario.places(part):
                await stage.arrive()
                await play.make_call(place)

        if await play.begin():
            parts = range(len(history.scenario.threads))
            await stage.join([stage.start(self.name_of(part), partial(work, part)) for part in parts])
            await play.make_calls(AFTER)

    async def one_at_a_time(self, order: Sequence[Place], history: History) -> None:
        """Each on its own thread, for a class that minds which that is. One that waits may be woken by a later one."""
        play = _Play(self, history)
        stage = self.stage

        async def work(part: int, turn: Signal) -> None:
            for place in (each for each in order if each.part == part):
                await turn.wait()
                await play.make_call(place)

        if not await play.begin():
            return
        turns = {part: stage.signal() for part in range(len(history.scenario.threads))}
        started = [stage.start(self.name_of(part), partial(work, part, turn)) for part, turn in turns.items()]
        for place in order:
            turns[place.part].release()
            for seconds in (2e-5, PATIENCE):  # time passes only once no thread can go on
                if place not in history.returned:
                    await stage.signal().wait(seconds)
        await stage.join(started)
        await play.make_calls(AFTER)

    def name_of(self, part: int) -> str:
        return f"{self.stage.noun} {part + 1}"


class _Play:
    def __init__(self, subject: Subject, history: History) -> None:
        self._subject = subject
        self._history = history
        self._copier = Copier()
        self._object: Any = None
        assert current.controlled is not None
        self._controller = current.controlled.controller

    async def begin(self) -> bool:
        subject = self._subject
        history = self._history
        unwatched(subject.sandbox.empty)
        subject.put_back()
        subject.sandbox.stopped = None
        self._controller.allow_steps(MOST_STEPS)
        history.trouble = None, "it never returns"
        try:
            self._object = _with_arguments(subject.make, subject.construction)
            history.trouble = None
        except (Exception, Stopped, SystemExit) as error:
            if self._controller.over:
                raise
            history.trouble = None, f"it raises {describe_error(error, Mask()).splitlines()[0]}"
        self._note_stop(None)
        if history.trouble is not None:
            return False
        subject.kind = subject.kind or type(self._object)
        self._copier.identity(self._object)
        self._note_state()
        await self.make_calls(BEFORE)
        return history.trouble is None

    async def make_calls(self, part: int) -> None:
        for place in self._history.scenario.places(part):
            await self.make_call(place)

    async def make_call(self, place: Place) -> None:
        history = self._history
        if history.trouble is not None:
            return
        call = history.scenario.call(place)
        history.begin(place)
        try:
            result = self._copier.result(await self._result_of(call))
        except BaseException as error:
            if self._controller.closing or isinstance(error, KeyboardInterrupt | GeneratorExit):
                raise
            result = Value(RAISES, type(error).__name__)
            if history.states is not None:
                history.messages[place] = describe_error(error, Mask()).splitlines()[0]
        if not self._controller.closing:
            history.end(place, NONE if call.is_statement and result.kind is not RAISES else result)
            self._note_stop(call)
            self._note_state()

    async def _result_of(self, call: Call) -> object:
        if call.how is How.SET:
            return as_target(setattr)(self._object, call.name, *map(_own_copy, call.args))
        if call.how is How.GET:
            result = as_target(getattr)(self._object, call.name)
        else:
            result = _with_arguments(getattr(self._object, call.name), call)
        if self._subject.is_async and inspect.isawaitable(result) and result is not self._object:
            self._subject.awaited.add(call.name)
            result = await result
        elif inspect.iscoroutine(result):
            result.close()
            self._history.trouble = call, "it returns a coroutine, though it is not `async def`"
        if call.how is not How.ITERATE:
            return result
        if not hasattr(result, "__anext__"):
            return list(islice(result, MOST_ITEMS))
        self._subject.awaited.add(call.name)
        items: list[object] = []
        async for each in result:
            items.append(each)
            if len(items) == MOST_ITEMS:
                break
        return items

    def _note_stop(self, call: Call | None) -> None:
        if (deed := self._subject.sandbox.stopped) is not None:
            self._subject.sandbox.stopped = None
            self._history.trouble = call, f"it would {deed}"

    def _note_state(self) -> None:
        if self._history.states is not None:
            self._history.states.append(state_of(self._object))


def _with_arguments(function: Callable[..., Any], call: Call) -> Any:
    kwargs = {name: _own_copy(value) for name, value in call.kwargs.items()}
    return as_target(function)(*map(_own_copy, call.args), **kwargs)


def _own_copy(value: object) -> object:
    """A call may keep its argument, and change that."""
    return copy(value) if type(value) in (list, dict, set, bytearray) else value
