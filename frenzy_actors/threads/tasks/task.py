"""One asyncio task in a run: its name, the user's `await` at which it stands, and what it waits for there."""

import asyncio
import gc
import re
import weakref
from collections.abc import Iterator
from types import AsyncGeneratorType, CoroutineType, FrameType, GeneratorType
from typing import Any

from ...core.failure import Waiting
from ...core.origin import Origin, is_program, origin_of
from ...core.stacks import module_of, site_at
from ..model import SLEEP, TaskState, ThreadState
from .callbacks import WRAPPERS

#: The attribute of an asyncio task that holds its `Task`, and that of a lock which holds its holder's.
RECORD = "_frenzy_task"
_DEFAULT_NAME = re.compile(r"Task-\d+")
#: anyio names a task for its function, with the module and all.
_MODULE_PATH = re.compile(r"^(?:[\w<>]+\.)+(?=[^\W\d]\w*$)")
#: By their coroutines, the tasks with which a runner does its own work.
_CHORES = ("BaseEventLoop.shutdown_", "TestRunner._call_in_runner_task")
#: For a wait in a method of asyncio's: what that is for, and a name for an object which has none.
_WAITS = {
    "Lock.acquire": ("{}", "a lock"),
    "Semaphore.acquire": ("{}", "a semaphore"),
    "Event.wait": ("{} to be set", "an event"),
    "Condition.wait": ("{} to be notified", "a condition"),
    "Barrier.wait": ("the others to reach {}", "a barrier"),
    "Queue.get": ("an item from {}", "a queue"),
    "Queue.put": ("room in {}", "a queue"),
    "Queue.join": ("the tasks of {} to be done", "a queue"),
    "StreamReader._wait_for_data": ("data from {}", "a stream"),
    "StreamWriter.drain": ("room in {}", "a stream"),
}
MOST_NAMED = 3


class Task(TaskState):
    """It does not keep its task alive, since asyncio reports an exception when that is freed."""

    def __init__(self, task: Any, member: ThreadState) -> None:
        coroutine = task.get_coro()
        kind = getattr(coroutine, "__name__", None)
        self.name = member.name_task(kind if isinstance(kind, str) and kind.isidentifier() else "task")
        self.member = member
        self.is_chore = str(getattr(coroutine, "__qualname__", "")).startswith(_CHORES)
        self.has_started = False
        self.get: weakref.ref[Any] = weakref.ref(task)
        code = getattr(coroutine, "cr_code", None)
        self._is_users = code is not None and origin_of(code.co_filename) is Origin.USER
        self._title: str | None = None
        setattr(task, RECORD, self)

    @property
    def given_name(self) -> str | None:
        name = None if (task := self.get()) is None else task.get_name()
        return None if name is None or _DEFAULT_NAME.fullmatch(name) else name

    @property
    def title(self) -> str:
        """Its own name, or else that of its coroutine, or of the user's coroutine which a library's one runs."""
        if self._title is None:
            users = (each for each in self.frames() if origin_of(each.f_code.co_filename) is Origin.USER)
            name = self.given_name or (None if self._is_users else next((each.f_code.co_name for each in users), None))
            if name is not None:
                name = name if self._is_users else _MODULE_PATH.sub("", name)
                self._title = self.member.run.names.unique(name)
        return self._title or self.name

    def frames(self) -> list[FrameType]:
        task = self.get()
        return [] if task is None else list(_frames_of(task.get_coro()))

    def frame(self) -> FrameType | None:
        frames = [each for each in self.frames() if is_program(each.f_code.co_filename)]
        return next((each for each in reversed(frames) if not module_of(each).startswith(WRAPPERS)), None)

    def is_cancelled(self) -> bool:
        task = self.get()
        return task is not None and (
            task._must_cancel or (task._fut_waiter is not None and task._fut_waiter.cancelled())
        )

    def waiting(self) -> Waiting:
        site = site_at(self.place())
        task = self.get()
        if task is None or task._fut_waiter is None or task._fut_waiter.done():
            if self.member.is_polling and self.member.wait() is not None:
                remark = "Another thread has let it go on, but only call_soon_threadsafe wakes a loop."
                return Waiting(self.name, "its loop to wake", site=site, remark=remark)
            return Waiting(self.name, None, site=site)
        text, on = self._wait(task._fut_waiter)
        return Waiting(self.name, text, None if on is None else on.name, site)

    def _wait(self, future: Any) -> tuple[str, "Task | None"]:
        awaited = [future, *getattr(future, "_children", ())]
        called = None
        for frame in reversed(self.frames()):
            function = frame.f_code.co_qualname
            if not module_of(frame).startswith("asyncio."):
                break
            called = frame.f_code.co_name
            if function == "sleep":
                return SLEEP, None
            if function in _WAITS:
                return self._wait_in(function, frame.f_locals["self"])
            if function.startswith("TaskGroup."):
                awaited += frame.f_locals["self"]._tasks
            elif function in ("_wait", "wait_for", "_cancel_and_wait"):
                awaited += frame.f_locals.get("fs") or [frame.f_locals.get("fut")]
        tasks = sorted({task for each in awaited if (task := task_of(each)) and not each.done()}, key=_name)
        if not tasks and called is not None:
            return f"{called}() to return", None
        if not tasks:
            return f"{self._name_of(future) or 'a future'} to be set", None
        more = f" and {len(tasks) - MOST_NAMED:,} more" if len(tasks) > MOST_NAMED else ""
        return f"{', '.join(each.title for each in tasks[:MOST_NAMED])}{more} to end", tasks[0]

    def _wait_in(self, method: str, primitive: object) -> tuple[str, "Task | None"]:
        form, nameless = _WAITS[method]
        text = form.format(self._name_of(primitive) or nameless)
        holder = task_of(primitive) if isinstance(primitive, asyncio.Lock) and primitive.locked() else None
        if holder is None:
            return text, None
        has_ended = (task := holder.get()) is None or task.done()
        return f"{text}, which {holder.title} {'never released' if has_ended else 'holds'}", holder

    def _name_of(self, shared: object) -> str | None:
        """The oldest task is asked first, so that a lock has one name for all."""
        frames = [each for task in (*self.member.tasks()[:1], self) for each in task.frames()]
        return self.member.run.names.among(shared, frames)


def task_of(value: object) -> Task | None:
    task = getattr(value, RECORD, None)
    return task if isinstance(task, Task) else None


def _name(task: Task) -> str:
    return task.name


def _frames_of(awaited: object) -> Iterator[FrameType]:
    """Outermost first."""
    while awaited is not None:
        if isinstance(awaited, CoroutineType):
            frame, awaited = awaited.cr_frame, awaited.cr_await
        elif isinstance(awaited, GeneratorType):
            frame, awaited = awaited.gi_frame, awaited.gi_yieldfrom
        elif isinstance(awaited, AsyncGeneratorType):
            frame, awaited = awaited.ag_frame, awaited.ag_await
        else:  # such as what `anext` returns, which has no attribute for what it runs
            inside = (
                each for each in gc.get_referents(awaited) if isinstance(each, CoroutineType | AsyncGeneratorType)
            )
            frame, awaited = None, next(inside, None) if type(awaited).__module__ == "builtins" else None
        if frame is not None:
            yield frame
