"""What passes between `lab check` and the process that searches one file, and that process's limits."""

from dataclasses import dataclass

RESULT = "result.json"
TRACE = "failure.jsonl"
STACKS = "stacks.txt"
MOST_RUNS = 200_000
#: Processor time for one run, which usually takes a millisecond or two, and for the whole search.
RUN_SECONDS, SEARCH_SECONDS = 3.0, 300.0
#: A run that blocks uses no processor, and gets this many times as long on the wall.
WALL_SHARE = 10
MOST_MEMORY = 2**30


@dataclass(frozen=True)
class Job:
    name: str
    file: str
    #: A teacher's folder.
    course: str | None = None
    runs: int = MOST_RUNS
    run_seconds: float = RUN_SECONDS


@dataclass(frozen=True)
class Mark:
    """What a check found."""

    verdict: str
    runs: int = 0
    #: The check ran to its end, and no law was broken.
    passed: bool = False
    #: And it played every order of the small scenarios, with no bound on their depth.
    complete: bool = False
    #: The law that was broken, or a word such as `crash`, `stuck`, or `unfit` for a file that could not be searched.
    law: int | str | None = None
    story: str | None = None
    #: The counterexample, as the bytes of a trace file.
    trace: bytes | None = None
