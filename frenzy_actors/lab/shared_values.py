"""What the threads of a puzzle share: the fields of the starter's objects, and who holds or waits at each lock."""

import sys
import threading
from collections import deque
from collections.abc import Hashable
from typing import Any

from ..core.stacks import frames_of, top_frame
from ..core.text.values import shown
from ..threads.deadlock import wait_text
from ..threads.model import VisibleLock, Wait
from ..threads.steps import ControlledThread, Controller
from ..threads.story.values import value_text
from .solution import MODULE

_DATA = (int, float, str, bytes, type(None))
_CONTAINERS = (list, tuple, set, frozenset, deque, dict)
_SIGNALS = (threading.Condition, threading.Event, threading.Semaphore)


def is_data(value: object) -> bool:
    if isinstance(value, _CONTAINERS):
        return all(map(is_data, value.values() if isinstance(value, dict) else value))
    return isinstance(value, _DATA)


def _is_starters(value: object) -> bool:
    return type(value).__module__ == MODULE


class SharedValues:
    """Found from the starter's globals and the scenario's variables, while the run stands still."""

    def __init__(self, run: Controller) -> None:
        self._run = run
        self._values: dict[str, Any] = {}
        #: What each of the starter's objects, and each lock or the like, is called, by its id.
        self.names: dict[int, str] = {}
        frames = [each for each in frames_of(top_frame(run.main.thread)) if "exercise" in each.f_globals]
        for frame in frames:
            for name, value in dict(frame.f_locals).items():
                if not is_data(value):
                    self._add(name, value, within=False)
        for name, value in vars(sys.modules[MODULE]).items() if frames else ():
            if not name.startswith("_") and not (name.isupper() and isinstance(value, _DATA)):
                self._add(name, value)

    def _add(self, name: str, value: Any, within: bool = True) -> None:
        if is_data(value):
            if within:
                self._values[name] = value
        elif id(value) in self.names:
            return
        elif _is_starters(value):
            self.names[id(value)] = name
            for field, each in getattr(value, "__dict__", {}).items():
                self._add(f"{name}.{field}", each)
        elif isinstance(value, (VisibleLock, *_SIGNALS)):
            self.names[id(value)], self._values[name] = name, value
            if isinstance(value, threading.Condition):
                self.names.setdefault(id(vars(value)["_lock"]), name)
        elif isinstance(value, dict | list | tuple):
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                self._add(f"{name}[{shown(key)}]", each, within)

    def texts(self, most: int = 8) -> dict[str, str]:
        return {name: self._text(value, most) for name, value in self._values.items()}

    def key(self) -> Hashable:
        return tuple(self.texts(1000).items())

    def held_by(self, thread: ControlledThread) -> list[str]:
        locks = ((name, self._lock_of(value)) for name, value in self._values.items())
        return [name for name, lock in locks if lock is not None and lock.holder is thread]

    def wait_of(self, thread: ControlledThread) -> tuple[str, str | None]:
        """What a blocked thread waits for, and who holds that."""
        op = thread.op
        assert op is not None
        if isinstance(op.what, VisibleLock) and id(op.what) in self.names:
            return self.names[id(op.what)], op.what.holder.thread.name if op.what.holder else None
        if (signal := self._signal_of(thread)) is not None:
            return f"{'a notify on ' if isinstance(signal, threading.Condition) else ''}{self.names[id(signal)]}", None
        return wait_text(thread, Wait(op.verb, op.what)), None

    def _signal_of(self, thread: ControlledThread) -> object:
        receivers = (each.f_locals.get("self") for each in frames_of(top_frame(thread.thread)))
        return next((each for each in receivers if isinstance(each, _SIGNALS) and id(each) in self.names), None)

    @staticmethod
    def _lock_of(value: object) -> VisibleLock | None:
        lock = vars(value)["_lock"] if isinstance(value, threading.Condition) else value
        return lock if isinstance(lock, VisibleLock) else None

    def _text(self, value: Any, most: int) -> str:
        if is_data(value):
            return shown(list(value) if isinstance(value, deque) else value, 4, most)
        if isinstance(value, threading.Event | threading.Semaphore):
            return value_text(value) or ""
        lock = self._lock_of(value)
        text = "free" if lock is None or lock.holder is None else f"held by {lock.holder.thread.name}"
        # In the order in which a notify would wake them.
        gates = [self._run.states.get(id(each.real)) for each in getattr(value, "_waiters", ())]
        asleep = [op.owner.thread.name for gate in gates if gate is not None for op in gate.waiters]
        return f"{text}; asleep: {', '.join(asleep)}" if asleep else text
