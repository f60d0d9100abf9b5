"""The section on what it costs to watch very many objects. Each search has a process of its own, for its memory."""

import json
import sys
import time
from collections.abc import Iterator

from baselines.rows import COUNT, PROGRAMS

from frenzy_actors import explore

from .figures import Row, figures_of, ratios

#: For each program: what it does, and the most that watching may multiply its time and its memory by.
CASES: dict[str, tuple[str, float | None, float | None]] = {
    "read": ("objects that two threads read", 12, 2.5),
    "read first": ("objects that are read before any thread starts", 3, 2.5),
    "written": ("objects that are written", None, 2.5),
    "dropped": ("objects that each of two threads makes and drops", None, 2.5),
    "slots": ("objects with `__slots__`", None, None),
    "dicts": ("dicts", None, None),
    "dropped dicts": ("dicts that each of two threads makes and drops", None, 2.5),
    "lists": ("lists", None, None),
    "tuples": ("tuples", None, None),
}
SCHEDULES = 3


def many_objects(runs: int) -> Iterator[Row]:
    for name, (what, most_time, most_memory) in CASES.items():
        pairs = [[figures_of(__name__, name, way) for way in ("watched", "plain")] for _ in range(runs)]
        for key, title, most in (
            ("seconds", f"Watching {COUNT:,} {what}, times the CPU time", most_time),
            ("memory", "The same, times the peak memory", most_memory),
        ):
            watched, plain = zip(*((one[key], other[key]) for one, other in pairs), strict=True)
            if all(plain):
                yield Row(title, ratios(watched, plain), at_most=most)


def _peak_memory() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _measure(name: str, watch: bool) -> dict[str, float | None]:
    program = PROGRAMS[name]()
    explore(program, runs=1, watch=watch)
    began = time.process_time()
    found = explore(program, runs=SCHEDULES, watch=watch)
    seconds = time.process_time() - began
    if found.failure is not None or found.runs != SCHEDULES:
        sys.exit("The program failed, so not every run was played.")
    return {"seconds": seconds, "memory": _peak_memory()}


if __name__ == "__main__":
    print(json.dumps(_measure(sys.argv[1], watch=sys.argv[2] == "watched")))
