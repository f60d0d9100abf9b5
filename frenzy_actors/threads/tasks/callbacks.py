"""What can be told of a callback that a loop is given."""

import asyncio
import sys
from itertools import takewhile
from typing import Any

from ...core.origin import is_program
from ...core.stacks import Mark, frames_of, module_of

#: These only wrap asyncio or the user's test, so a task is said to stand at the `await` which leads into them.
WRAPPERS = ("anyio", "async_timeout", "pytest_asyncio")
_END_SLEEP = vars(asyncio.futures)["_set_result_unless_cancelled"]
_TIMEOUTS = ("_on_timeout", "_release_waiter", "_timeout")
_TASKS = (asyncio.Task, vars(asyncio.tasks)["_PyTask"])
_RESUMES = (None, "task_wakeup", "__step", "__wakeup")


def name_of(callback: Any) -> str:
    name = getattr(getattr(callback, "func", callback), "__name__", None)
    return name if isinstance(name, str) else "callback"


def kind_of_timer(callback: object) -> str:
    if callback is _END_SLEEP:
        return "sleep"
    return "timeout" if name_of(callback) in _TIMEOUTS else "timer"


def task_resumed_by(callback: object) -> Any:
    owner = getattr(callback, "__self__", None)
    return owner if isinstance(owner, _TASKS) and getattr(callback, "__name__", None) in _RESUMES else None


def is_asyncios(callback: Any) -> bool:
    """Whether asyncio does its own work with it."""
    function = getattr(callback, "func", callback)
    owner = getattr(function, "__self__", None)
    module = str(getattr(function, "__module__", None) or type(owner).__module__)
    return module.startswith(("asyncio", "_asyncio", *WRAPPERS)) and not isinstance(
        owner, asyncio.Event | asyncio.Queue
    )


def place_in_callback() -> Mark | None:
    """The innermost of the user's lines in the callback that is running."""
    frames = takewhile(lambda frame: module_of(frame) != "asyncio.events", frames_of(sys._getframe(1)))
    users = (
        each for each in frames if is_program(each.f_code.co_filename) and not module_of(each).startswith(WRAPPERS)
    )
    return next(((each.f_code, each.f_lasti) for each in users), None)
