"""A controlled run as data. The controller changes it, and the controller's parts read it."""

from dataclasses import dataclass, field
from typing import Any

from ...core.choice import Bounds
from ..model import ThreadState
from ..steps import ControlledThread, Op, SystemFacts
from .ready_queue import ReadyQueue


@dataclass
class Execution:
    bounds: Bounds
    queue: ReadyQueue
    #: The threads that have not ended, by name, and the id of the thread that began the run.
    members: dict[str, ThreadState]
    caller: int
    #: These four are as in `Controller`.
    threads: list[ControlledThread] = field(default_factory=list)
    steps: list[Op] = field(default_factory=list)
    states: dict[int, Any] = field(default_factory=dict)
    system: SystemFacts = field(default_factory=SystemFacts)
