"""Searches one student's file in a process of its own, so that there is a mark whatever the file does."""

import json
import re
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from ...core.errors import printable
from ...core.process.child import PACKAGE, run_module
from ...games.kit.textfile import read_text
from .job import RESULT, SEARCH_SECONDS, STACKS, TRACE, WALL_SHARE, Job, Mark

_LOOK_SECONDS = 0.2


def check(job: Job, is_wanted: Callable[[], bool] = lambda: True) -> Mark:
    """Raises `BadInput` for a file that cannot be read. It gives up once the mark is no longer wanted."""
    file = Path(job.file)
    read_text(file)
    with tempfile.TemporaryDirectory(prefix="frenzy-", ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        status = _examine(job, folder, is_wanted)
        with suppress(OSError, ValueError):  # it ended before it had written a result, or while it did
            result = json.loads((folder / RESULT).read_bytes())
            return Mark(**result | {"trace": (folder / TRACE).read_bytes() if (folder / TRACE).exists() else None})
        if status is None:
            return Mark(printable(f"{file}: the search never ended."), law="stuck")
        if (folder / STACKS).exists() and (stacks := (folder / STACKS).read_text(errors="replace")):
            text = f"it had not returned after {job.run_seconds:g} s. Is there an endless loop, or a wait?"
            return Mark(printable(f"{file}{_place_in(stacks, file)}: {text}"), law="stuck")
        text = f"it ended the whole process (status {status}) before the search was over, or ran out of memory."
        return Mark(printable(f"{file}: {text}"), law="unfit")


def _examine(job: Job, folder: Path, is_wanted: Callable[[], bool]) -> int | None:
    """The examiner's exit status, or None if it had to be ended."""
    with run_module(f"{__package__}.examiner", [str(folder), json.dumps(asdict(job))]) as process:
        for _ in range(round(SEARCH_SECONDS * WALL_SHARE / _LOOK_SECONDS)):
            with suppress(subprocess.TimeoutExpired):
                return process.wait(_LOOK_SECONDS)
            if not is_wanted():
                break
        return None


def _place_in(stacks: str, file: Path) -> str:
    """From faulthandler's listing, in which the thread that was running is the current one."""
    name = re.escape(file.name.encode("ascii", "backslashreplace").decode())
    current = stacks.find("Current thread")
    for path, line, function in re.findall(rf'File "(.*{name})", line (\d+) in (.*)', stacks[current:] + stacks):
        if not path.startswith(str(PACKAGE)):
            return f", line {line}, {'as it was imported' if function == '<module>' else f'in {function}'}"
    return ""
