"""What a scenario on threads is written with.

Threads run one at a time, and are switched only at a lock or the like, at the student's shared state, and at
`happens`. So a lesson's own code runs undisturbed from one `happens` to the next, and needs no lock.
"""

import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..core.choice import Action
from ..core.errors import BadInput
from ..core.failure import Kind, RunFailure
from ..core.stacks import mark
from ..threads.current import current
from ..threads.steps import ControlledThread
from ..threads.verbs import Verb

#: Every deed writes this, so the search tries each order of them.
_THE_LESSON = ("the lesson",)


@dataclass(eq=False)
class Deed(Action):
    words: str

    @property
    def name(self) -> str:
        return f"the record ({self.words})"

    @property
    def text(self) -> str:
        return self.words


def together(**threads: Callable[[], object]) -> None:
    """Run each function on a thread of that name, and wait for them all."""
    tracer = sys.gettrace()  # a puzzle's, which stops a thread at each line

    def run(function: Callable[[], object]) -> None:
        if tracer is not None:
            sys.settrace(tracer)
        function()

    started = [threading.Thread(target=partial(run, function), name=name) for name, function in threads.items()]
    for thread in started:
        thread.start()
    for thread in started:
        thread.join()


def happens(deed: str) -> None:
    """Let any other thread go first. The story then tells this thread's deed, such as "starts to read"."""
    me = _controlled("happens")
    me.controller.step(me, Verb.WRITE, Deed(deed), writes=(_THE_LESSON,)).place = mark()


def require(holds: object, law: str, otherwise: str) -> None:
    """Fail the run unless this holds. It is no exception, so a student's code cannot catch it."""
    controller = _controlled("require").controller
    if not holds and not controller.closing:
        controller.fail(RunFailure(Kind.LAW, f"The law '{law}' is broken: {otherwise}", broken=law))


def _controlled(function: str) -> ControlledThread:
    if current.controlled is None:
        raise BadInput(f"{function}() is for a scenario on threads, while frenzy lab plays it")
    return current.controlled
