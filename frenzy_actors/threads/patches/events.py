"""Events in a controlled run."""

import threading
from collections.abc import Hashable
from typing import Any, NamedTuple

from ...core.current import unwatched
from ...core.stacks import mark
from .. import real
from ..current import current, note_outsider
from ..steps import ControlledThread, Gate
from ..timeouts import as_number
from ..verbs import Verb

_EVENT = dict(vars(threading.Event))


class _EventState(NamedTuple):
    event: Any
    key: Hashable
    #: A gate for each thread that is asleep on it.
    sleepers: dict[Gate, None]


def _event_state(me: ControlledThread, event: Any, key: Hashable = None) -> _EventState:
    state: _EventState | None = me.controller.states.get(id(event))
    if state is None:
        state = me.controller.states[id(event)] = _EventState(event, key or id(event), {})
    return state


class EventPatch:
    def __init__(self: Any) -> None:
        self._cond = threading.Condition(real.Lock())
        self._flag = False
        if (member := current.thread) is not None:
            key = member.next_key()
            if current.controlled is not None:
                _event_state(current.controlled, self, key)

    def is_set(self: Any) -> bool:
        if (me := current.controlled) is not None:
            me.controller.step(me, Verb.IS_SET, None, (_event_state(me, self).key,))
        return bool(self._flag)

    def set(self: Any) -> None:
        write_event(self, "set", Verb.SET)

    def clear(self: Any) -> None:
        write_event(self, "clear", Verb.CLEAR)

    def wait(self: Any, timeout: float | None = None) -> bool:
        if (me := current.controlled) is None:
            return bool(_EVENT["wait"](self, timeout))
        state = _event_state(me, self)
        verb = Verb.SLEEP if getattr(me.thread, "finished", None) is self else Verb.EVENT  # a Timer waits for its time
        # Two steps, as in the real one: a thread that is asleep when the event is set goes on even if it is then
        # cleared at once, and a thread that has yet to look does not.
        me.controller.step(me, Verb.IS_SET, None, (state.key,))
        if self._flag:
            return True
        if timeout is not None:
            timeout = as_number(timeout) if timeout > 0 else 0
        gate = Gate(state.key, lambda: self._flag)
        state.sleepers[gate] = None
        op = me.controller.step(me, verb, None, (), (), gate, timeout)
        op.place = mark()
        state.sleepers.pop(gate, None)
        return not op.timed_out


def write_event(event: Any, method: str, verb: Verb) -> None:
    if (me := current.controlled) is None:
        note_outsider(event)
        _EVENT[method](event)
        return
    state = _event_state(me, event)
    me.controller.step(me, verb, None, (), (state.key,)).place = mark()
    event._flag = method == "set"
    if event._cond._waiters:  # threads outside the run
        unwatched(_EVENT[method], event)
    if method == "set":
        for gate in state.sleepers:
            me.controller.changed(me, gate)
        state.sleepers.clear()


def event_key(me: ControlledThread, event: Any) -> Hashable:
    return _event_state(me, event).key
