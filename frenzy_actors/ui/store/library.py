"""The folder of kept runs, each an ordinary gzipped trace.

Only files with a name of our making are ever deleted, so a friend's run that is put there stays.
Trouble with the disk is told once and never stops play.
"""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from ...actors.messages import Delivery
from ...actors.running import start_recording
from ...actors.schedulers.base import Scheduler
from ...core.errors import BadInput
from ...games.kit.records import RUN_FILE
from ...trace.output import Past
from ...trace.reader import is_trace
from .saves import Saves, saves_path

LATEST = 20
MEGABYTE = 1_000_000
MOST_IN_ALL = 200 * MEGABYTE
MOST_IN_ONE = 50 * MEGABYTE
WEIGH_SECONDS = 1.0


@dataclass(frozen=True)
class KeptRun:
    path: Path
    size: int
    ended: datetime
    is_record: bool
    caption: str | None


class Library:
    def __init__(self, saves: Saves, notify: Callable[[str], None]) -> None:
        self.folder = saves_path().with_name("runs")
        self._saves = saves
        self._notify = notify
        self._told = False

    def runs(self) -> list[KeptRun]:
        """The latest first."""
        records = self._saves.behind_records()
        runs = []
        with suppress(OSError):
            for path in sorted(self.folder.iterdir(), reverse=True):
                with suppress(OSError):  # another game has just deleted it
                    if re.fullmatch(RUN_FILE, path.name):
                        stat = path.stat()
                        caption = self._saves.caption(path.name)
                        ended = datetime.fromtimestamp(stat.st_mtime).astimezone()
                        runs.append(KeptRun(path, stat.st_size, ended, path.name in records, caption))
        return runs

    @contextmanager
    def keeping(self, scheduler: Scheduler, past: Past | None = None) -> Iterator["Recording | None"]:
        """Keep the run that the block plays, unless the setting is off or the disk refuses."""
        recording = self._begin(scheduler, past)
        try:
            yield recording
        finally:
            if recording is not None:
                self._shelve(recording)

    def discard(self, recording: "Recording") -> None:
        _delete(recording.path)

    def _begin(self, scheduler: Scheduler, past: Past | None) -> "Recording | None":
        if not self._saves.settings.record_runs:
            return None
        game = scheduler.program
        name = f"{game.name}-{game.mode}".removesuffix("-play")
        path = self.folder / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{name}.jsonl.gz"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            return Recording(path, scheduler, self._tell, past)
        except OSError as error:
            self._tell(f"{self.folder}: cannot keep this run: {error.strerror}")
        except BadInput as error:
            if past is not None:  # half of a copy is no run
                _delete(path)
            self._tell(str(error))
        return None

    def _shelve(self, recording: "Recording") -> None:
        """Close a recording, and delete the runs that there is no longer room for."""
        recording.close()
        if not is_trace(recording.path):  # the disk had no room even for its first line
            _delete(recording.path)
        if recording.caption is not None:
            self._saves.add_caption(recording.path.name, recording.caption, {run.path.name for run in self.runs()})
        if self._saves.refresh():  # without the records, there is no telling what may go
            self._prune(self.runs())

    def _prune(self, runs: Sequence[KeptRun]) -> None:
        """The very latest comes first, then those behind a record, and then the rest, as long as there is room."""
        room = MOST_IN_ALL - sum(run.size for run in runs[:1])
        recent = runs[:LATEST]
        for run in sorted(runs[1:], key=lambda run: not run.is_record):
            if (run.is_record or run in recent) and run.size <= room:
                room -= run.size
            else:
                _delete(run.path)

    def _tell(self, trouble: str) -> None:
        if not self._told:
            self._told = True
            self._notify(trouble)


class Recording:
    """A trace that is being written, and that stops at a size."""

    def __init__(
        self, path: Path, scheduler: Scheduler, notify: Callable[[str], None], past: Past | None = None
    ) -> None:
        self.path = path
        #: Whether it has stopped before the run did.
        self.stopped = False
        self.caption: str | None = None
        self._scheduler = scheduler
        self._notify = notify
        self._weighed = time.monotonic()
        self._writer = start_recording(path, scheduler, self._stop, past)
        scheduler.journal.readers.append(self._weigh)

    def mark(self) -> int | None:
        return self._writer.mark()

    def close(self) -> None:
        outcome = self._scheduler.outcome
        self._writer.close(None if outcome is None else outcome.summary)

    def _stop(self, cause: str) -> None:
        self.stopped = True
        self._notify(cause)

    def _weigh(self, batch: Sequence[Delivery]) -> None:
        if not self.stopped and time.monotonic() - self._weighed >= WEIGH_SECONDS:
            self._weighed = time.monotonic()
            with suppress(OSError):
                if self.path.stat().st_size >= MOST_IN_ONE:
                    self._writer.close(None)
                    self._stop(f"{self.path}: recording stopped at {MOST_IN_ONE // MEGABYTE} MB")


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
