"""Records a plain program on real threads, and ends it if it deadlocks.

The program's threads only append letters to a list and say what they are waiting for. A monitor
writes the list out, and looks for a deadlock, a few times a second.
"""

import io
import threading
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from ...core.outcome import Outcome
from ...trace.output import open_trace
from .. import real, unwinding
from ..control import watchdog
from ..deadlock import deadlock_of
from ..patches import install
from ..program import NotAProgram, PlainProgram, call_program, seeded
from ..records import Lines, MessageRecord, end_line, header_line
from ..state import MAIN, Abort, RunFailure, RunState, ThreadState, crash_of, here, is_clean_exit, summarize, unwatched
from .threads import DeadlockWatch, RecordedThread

TICK = 0.05
#: Letters are written once this many wait, and one whose handler is still running once it is this old.
BATCH = 512
OLDEST_SECONDS = 0.5
#: How long the actors are given to stop.
STOP_SECONDS = 5.0


class Recorder(RunState):
    def __init__(self, program: PlainProgram, seed: int, notify: Callable[[str], None]) -> None:
        super().__init__(seed)
        #: Whether Ctrl-C, or a signal, cut the run short.
        self.interrupted = False
        self._program, self._notify = program, notify
        self._began = real.clock()
        self._lines = Lines()
        self._file: io.BufferedIOBase | None = None
        self._path: Path | None = None
        self._writing = real.Lock()
        self._main = self.admit(MAIN, threading.current_thread())
        self._settled = self._finished = False
        self._seconds = 0.0
        self._refusal: NotAProgram | None = None
        self._watch = DeadlockWatch(self._main, notify)
        self._ended: list[threading.Thread] = []

    def now(self) -> float:
        return real.clock() - self._began

    def admit(self, name: str, thread: threading.Thread) -> RecordedThread:
        if self.over:
            raise Abort
        member = self.members[name] = RecordedThread(self, name)
        member.thread = thread
        return member

    def live(self, member: ThreadState, body: Callable[[], None]) -> None:
        here.member = member
        try:
            with suppress(Abort):
                body()
        finally:
            if self.over:
                unwinding.release_locks(member)
            here.member, member.ended = None, True
            self._ended.append(member.thread)
            del self.members[member.name]

    def crashed(self, member: ThreadState, error: BaseException) -> None:
        if not self.closing:
            self._fail(crash_of(member, error))

    def _fail(self, failure: RunFailure) -> None:
        self.failure = self.failure or failure
        unwatched(self._notify, "\n".join(failure.lines()))

    def note(self, record: MessageRecord) -> None:
        if not self.closing:
            records = self.records
            records.append(record)
            if len(records) > 2 * BATCH and here.member is not self._main:  # Ctrl-C may strike the main thread anywhere
                self._write_records(BATCH)

    def record(self, trace: Path | None) -> Outcome:
        with ExitStack() as leaving:
            if trace is not None:
                self._path, self._file = trace, open_trace(trace)
                clocks = [real.wall_clock(), real.monotonic()]
                self._write(header_line(self._program.name, self.seed, {"clocks": clocks}))
            for surrounding in (install.watching, self._program.surroundings(), seeded(self.seed)):
                leaving.enter_context(surrounding)
            leaving.callback(self._close_file)
            self._run_main()
            self._write_records(0)
            summary = summarize(self._program.name, self, self._lines, self._seconds, settled=self._settled)
            self._write(end_line(summary))
        if self._refusal is not None:
            raise self._refusal
        return Outcome(summary)

    def _run_main(self) -> None:
        outer = here.member, here.controlled
        here.member = here.controlled = None
        try:
            if watchdog.can_wake_caller():
                with watchdog.woken_by(self._unwind_main):
                    monitor = watchdog.start_daemon(lambda: self._monitor(watchdog.wake_caller), unwinding.WATCHDOG)
                    try:
                        self._live_as_main()
                    finally:
                        self._finished = True
                        real.join(monitor)
            else:
                self._main.thread = thread = watchdog.start_main(self._live_as_main)
                try:
                    self._monitor(lambda: setattr(self, "_finished", True))
                except KeyboardInterrupt:
                    self.interrupted = True
                self._close()
                self.over = True
                self._main.wake()
                unwinding.interrupt(thread)
                real.join(thread, unwinding.GRACE_SECONDS)
        finally:
            self._close()
            self._unwind()
            here.member, here.controlled = outer

    def _unwind_main(self) -> None:
        if self.over and here.member is self._main:
            raise Abort

    def _live_as_main(self) -> None:
        with suppress(Abort):
            try:
                self._call()
                self.returned = True
                while not self.closing and not self._is_quiet():
                    real.sleep(TICK / 25)
                self._settled = not self.closing
                self._close()
                self._stop_actors()
            except NotAProgram as error:
                self._refusal = error
            except KeyboardInterrupt:
                self.interrupted = True
                self._close()
                with suppress(KeyboardInterrupt):
                    self._stop_actors()
            finally:
                self._finished = True

    def _call(self) -> None:
        here.member = self._main
        try:
            call_program(self._program)
        except (KeyboardInterrupt, Abort, NotAProgram):
            raise
        except BaseException as error:
            if not is_clean_exit(error):
                self.crashed(self._main, error)
                self._close()
        finally:
            here.member = None

    def _others(self) -> list[Any]:
        return [each for each in list(self.members.values()) if each is not self._main]

    def _is_quiet(self) -> bool:
        """Whether all that is left is idle actors, daemons, and threads that an actor's `on_stop` may let go."""
        for _ in range(2):  # twice, since a message may pass from one not yet looked at to one that was
            before = self._lines.count + len(self.records)
            for each in self._others():
                if not each.is_at_rest() and (each.actor or not (each.thread.daemon or self._is_held(each))):
                    return False
            if before != self._lines.count + len(self.records):
                return False
        return True

    def _is_held(self, member: RecordedThread) -> bool:
        return member.wait() is not None and self._watch.all_are_waiting

    def _stop_actors(self) -> None:
        give_up = real.clock() + STOP_SECONDS
        for ref in unwinding.with_on_stop(self):
            with suppress(Exception):
                ref.stop(timeout=max(give_up - real.clock(), 0))
        while self._settled and not self.failure and not self.over:
            working = [each for each in self._others() if not (each.actor or each.thread.daemon or each.is_at_rest())]
            if not working:
                break
            real.sleep(TICK / 5)

    def _monitor(self, wake_main: Callable[[], None]) -> None:
        ticks = 0
        while not self._finished:
            real.sleep(TICK / 5)
            if (ticks := ticks + 1) % 5:
                continue
            if self.over:
                wake_main()
                continue
            self._write_records(None)
            self._ended[:] = [each for each in self._ended if real.is_alive(each)]
            if blocked := self._watch.deadlocked(self._others() + [self._main] * (not self.returned)):
                self._fail(deadlock_of(blocked))
                self._settled = False
                self._close()
                self.over = True
                self._main.wake()

    def _close(self) -> None:
        if not self.closing:
            self._seconds = self.now()
            unwinding.close_record(self)
            self.closing = True

    def _unwind(self) -> None:
        self.over = True
        others = self._others()
        with unwinding.no_logging():
            for each in others:
                each.wake()
            give_up = real.clock() + unwinding.GRACE_SECONDS
            for each in others:
                if each.actor is None and each.waiting is None and each.future is None:
                    unwinding.interrupt(each.thread)
            for each in others:
                real.join(each.thread, max(give_up - real.clock(), 0))
                unwinding.interrupt(each.thread)
                unwinding.forget(each)
        for thread in self._ended:
            real.join(thread, unwinding.GRACE_SECONDS)
        unwinding.release_locks(self._main)

    def _write_records(self, keep: int | None) -> None:
        """Write all but the last `keep`; or with None, up to the first young one whose handler is running."""
        with self._writing:
            records, now = self.records, self._seconds if self.closing else self.now()
            if keep is None:
                batch = []
                for _ in range(len(records)):
                    if records[0].dur is None and now - records[0].t < OLDEST_SECONDS:
                        break
                    batch.append(records.popleft())
            else:
                batch = [records.popleft() for _ in range(len(records) - keep)]
            self._write(self._lines.encode(batch, now))
            for record in batch:
                record.cause = None  # or the newest letter would keep all of its ancestors

    def _write(self, data: bytes) -> None:
        if self._file is not None and data:
            try:
                self._file.write(data)
                self._file.flush()
            except OSError as error:
                self._close_file()
                self._notify(f"{self._path}: recording stopped: {error.strerror}. The trace reads up to that point.")

    def _close_file(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            with suppress(OSError, zlib.error):
                file.close()
