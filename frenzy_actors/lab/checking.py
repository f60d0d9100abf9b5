"""`lab check`: searches a student's file in a process of its own, so that there is an answer whatever the file does."""

import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..games.textfile import read_text
from .examiner import RESULT, STACKS, TRACE

MOST_RUNS = 200_000
#: The limits on one run, which usually takes a millisecond or two, and on the whole search.
RUN_SECONDS, SEARCH_SECONDS = 3.0, 60.0
_SPARE_SECONDS = 60.0


@dataclass(frozen=True)
class Mark:
    """What a check found."""

    verdict: str
    runs: int = 0
    complete: bool = False
    #: The law that was broken, or `crash`, `stuck`, or `unfit` for a file that could not be searched.
    law: int | str | None = None
    story: str | None = None
    #: The counterexample, as the bytes of a trace file.
    trace: bytes | None = None

    @property
    def passed(self) -> bool:
        return self.complete and self.law is None


def check(name: str, file: Path, runs: int = MOST_RUNS, run_seconds: float = RUN_SECONDS) -> Mark:
    read_text(file)  # a file that cannot be read is bad input, and gets no mark
    with tempfile.TemporaryDirectory(prefix="frenzy-", ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        # -P: a student's own random.py must not stand in for Python's.
        command = [sys.executable, "-P", "-m", f"{__package__}.examiner", name, file, folder]
        paths = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
        try:
            status = subprocess.run(
                [str(word) for word in (*command, runs, run_seconds, SEARCH_SECONDS)],
                env={**os.environ, "PYTHONPATH": os.pathsep.join(paths)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=SEARCH_SECONDS + _SPARE_SECONDS,
            ).returncode
        except subprocess.TimeoutExpired:
            return Mark(f"{file}: the search never ended.", law="stuck")
        if (folder / RESULT).exists():
            trace = (folder / TRACE).read_bytes() if (folder / TRACE).exists() else None
            return Mark(**json.loads((folder / RESULT).read_bytes()), trace=trace)
        if (folder / STACKS).exists() and (stacks := (folder / STACKS).read_text(errors="replace")):
            text = f"it had not returned after {run_seconds:g} s. Is there an endless loop, or a wait?"
            return Mark(f"{file}{_place_in(stacks, file)}: {text}", law="stuck")
        return Mark(f"{file}: it ended the whole process (status {status}) before the search was over.", law="unfit")


def _place_in(stacks: str, file: Path) -> str:
    name = re.escape(file.name.encode("ascii", "backslashreplace").decode())
    for path, line, function in re.findall(rf'File "(.*{name})", line (\d+) in (.*)', stacks):
        if not path.startswith(str(Path(__file__).parents[1])):
            return f", line {line}, {'as it was imported' if function == '<module>' else f'in {function}'}"
    return ""
