"""The engine for unmodified programs of threads, pykka actors and asyncio tasks. To run, search or replay one, use the
names below.

A tool that works inside a run, as the lab, the debugger and the pytest plugin do, also has steps.py, verbs.py,
model.py, current.py and story/. The folders control/, patches/, record/ and tasks/ are private, and CI checks that.
"""

from .control.cost import cost_of_watching
from .control.patience import patience
from .control.settings import AsUsual, Case
from .control.watchdog import on_hang
from .engine import ThreadEngine, thread_bounds
from .loading import Output, load_maker, load_target
from .patches.install import for_control as under_control
from .patches.process import STARTS_A_CHILD
from .program import ThreadProgram
from .record.recorder import is_tidying_up
from .replay.following import RecordedRun
from .result import ThreadRun

__all__ = [
    "STARTS_A_CHILD",
    "AsUsual",
    "Case",
    "Output",
    "RecordedRun",
    "ThreadEngine",
    "ThreadProgram",
    "ThreadRun",
    "cost_of_watching",
    "is_tidying_up",
    "load_maker",
    "load_target",
    "on_hang",
    "patience",
    "thread_bounds",
    "under_control",
]
