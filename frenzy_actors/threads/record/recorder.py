"""Records a plain program on real threads, and ends it if it deadlocks.

The program's threads only append records to a list and say what they are waiting for. A monitor
writes the list out, and looks for a deadlock, a few times a second.
"""

import math
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from ...core.current import unwatched
from ...core.failure import Kind, RunFailure
from ...core.outcome import Outcome
from ...core.process import watchdog
from ...core.stacks import frames_of, site_of
from ...trace.format import PLAIN, encode_header
from ...trace.writer import SEQUEL, TraceWriter
from .. import cleanup, real
from ..current import current
from ..deadlock import deadlock_of
from ..model import MAIN, RunState, ThreadState, crash_of, is_clean_exit
from ..patches import install
from ..program import Abort, NotAProgram, ThreadProgram, call_program, seeded
from ..records import Lines, MessageRecord
from .threads import DeadlockWatch, RecordedThread

TICK = 0.05
#: Records are written once this many wait, and one whose handler is still running once it is this old.
BATCH = 512
OLDEST_SECONDS = 0.5
#: How long the actors are given to stop.
STOP_SECONDS = 5.0


def is_tidying_up() -> bool:
    """For a signal's handler: whether the main thread is in a recorder whose verdict is in."""
    recorders = (
        frame.f_locals["self"] for frame in frames_of(sys._getframe()) if frame.f_code is Recorder.record.__code__
    )
    return any(each.closing for each in recorders)


class Recorder(RunState):
    def __init__(self, program: ThreadProgram, seed: int, notify: Callable[[str], None], keep_values: bool) -> None:
        super().__init__(seed, keep_values)
        #: Whether Ctrl-C, or a signal, cut the run short.
        self.interrupted = False
        self.ends_deadlocks = True
        self.calls_excepthook = False  # since `notify` tells of a crash
        #: How long to wait for the other threads, once the function has returned.
        self.linger = math.inf
        self._program = program
        self._notify = notify
        self._began = real.clock()
        self._lines = Lines()
        self._writer: TraceWriter | None = None
        self._writing = real.Lock()
        self._main = self.admit(MAIN, threading.current_thread())
        self._settled = self._finished = self._exiting = False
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
        current.thread = member
        try:
            with suppress(Abort):
                body()
        finally:
            if self.over:
                cleanup.release_locks(member)
            current.thread = None
            member.ended = True
            self._ended.append(member.thread)
            del self.members[member.name]

    def crashed(self, member: ThreadState, error: BaseException) -> None:
        if not self.closing:
            self._fail(crash_of(member, error))

    def exited(self, member: ThreadState, call: str, status: int | None) -> None:
        if status == 0:
            unwatched(self._notify, f"{member.name} ended the program with {call}.")
        else:
            reason = f"{member.name} ended the program with {call}"
            sites = [site_of(sys._getframe())]
            self._fail(RunFailure(Kind.FAULT, reason, actor=member.name, sites=sites))
        self._end()
        raise Abort

    def _fail(self, failure: RunFailure) -> None:
        self.failure = self.failure or failure
        unwatched(self._notify, "\n".join(failure.lines()))

    def note(self, record: MessageRecord) -> None:
        if not self.closing:
            records = self.records
            records.append(record)
            # Ctrl-C may strike the main thread anywhere, so that one does not write.
            if len(records) > 2 * BATCH and current.thread is not self._main:
                self._write_records(BATCH)

    def record(self, trace: Path | None) -> Outcome:
        with ExitStack() as leaving:
            if trace is not None:
                options = {"clocks": [real.wall_clock(), real.monotonic()], "masked": self.mask.is_on}
                header = encode_header({"game": self._program.name, "mode": PLAIN, "options": options}, self.seed)
                self._writer = TraceWriter(trace, header, lambda text: self._notify(f"{text}. {SEQUEL}"))
                leaving.callback(self._writer.close, None)
            for surrounding in (
                install.for_recording(self._program.function),
                self._program.surroundings(),
                seeded(self.seed),
            ):
                leaving.enter_context(surrounding)
            self._run_main()
            self._write_records(0)
            summary = self._lines.summary(
                self._program.name, self.seed, self.seconds, self.failure, self.mask, settled=self._settled
            )
            if self._writer is not None:
                self._writer.close(summary)
        if self._refusal is not None:
            raise self._refusal
        return Outcome(summary)

    def _run_main(self) -> None:
        outer = current.thread, current.controlled
        current.thread = current.controlled = None
        try:
            if watchdog.can_wake_caller():
                with watchdog.woken_by(self._unwind_main):
                    monitor = _start_daemon(lambda: self._monitor(watchdog.wake_caller), watchdog.WATCHDOG)
                    try:
                        self._live_as_main()
                    finally:
                        self._finished = True
                        real.join(monitor)
            else:
                self._main.thread = thread = _start_daemon(self._live_as_main, "frenzy-main")
                try:
                    self._monitor(lambda: setattr(self, "_finished", True))
                except KeyboardInterrupt:
                    self.interrupted = True
                self._end()
                cleanup.interrupt(thread)
                real.join(thread, cleanup.GRACE_SECONDS)
        finally:
            self._close()
            self._unwind()
            current.thread, current.controlled = outer

    def _unwind_main(self) -> None:
        if self.over and current.thread is self._main:
            raise Abort

    def _live_as_main(self) -> None:
        with suppress(Abort):
            try:
                self._call()
                if not self.closing:
                    self._run_exit_handlers(before_threads=True)
                self.returned = True
                self._end_process_pools()
                self._await_quiet()
                if not any(map(self._holds_up_the_exit, self._others())):
                    self._run_exit_handlers()
                    self._await_quiet()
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

    def _await_quiet(self) -> None:
        give_up = real.clock() + self.linger
        while not self.closing and not self._is_quiet():
            if real.clock() > give_up:
                self._close()
            real.sleep(TICK / 25)

    def _end_process_pools(self) -> None:
        """As Python does before it waits for the threads, one of which manages each pool."""
        for each in self._others():
            if pool := getattr(each.thread, "executor_reference", lambda: None)():
                pool.shutdown(wait=False)

    def _run_exit_handlers(self, *, before_threads: bool = False) -> None:
        current.thread = self._main
        self._exiting = True
        try:
            self.run_exit_handlers(self._main, before_threads=before_threads)
        finally:
            current.thread = None
            self._exiting = False

    def _holds_up_the_exit(self, member: RecordedThread) -> bool:
        return not (member.actor or member.thread.daemon or member.is_at_rest())

    def _call(self) -> None:
        current.thread = self._main
        try:
            call_program(self._program)
        except (KeyboardInterrupt, Abort, NotAProgram):
            raise
        except BaseException as error:
            if not is_clean_exit(error):
                self.crashed(self._main, error)
                self._close()
        finally:
            current.thread = None

    def _others(self) -> list[Any]:
        return [each for each in list(self.members.values()) if each is not self._main]

    def _is_quiet(self) -> bool:
        """Whether all that is left is idle actors, daemons, and threads that an actor's `on_stop` may let go."""
        for _ in range(2):  # twice, since a message may pass from one not yet looked at to one that was
            before = self._lines.count + len(self.records)
            for each in self._others():
                if not (each.is_at_rest() or self._is_left(each)):
                    return False
            if before != self._lines.count + len(self.records):
                return False
        return True

    def _is_left(self, member: RecordedThread) -> bool:
        held = member.wait() is not None and self._watch.all_are_waiting
        return member.thread.daemon and held if member.actor else member.thread.daemon or held

    def _stop_actors(self) -> None:
        give_up = real.clock() + STOP_SECONDS
        for ref in cleanup.with_on_stop(self):
            with suppress(Exception):
                ref.stop(timeout=max(give_up - real.clock(), 0))
        last_moment = real.clock() + self.linger
        while self._settled and not self.failure and not self.over and real.clock() < last_moment:
            if not any(map(self._holds_up_the_exit, self._others())):
                self._run_exit_handlers()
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
            main = [self._main] if self._exiting or not self.returned else []
            if (blocked := self._watch.deadlocked(self._others() + main)) and self.ends_deadlocks:
                self._fail(deadlock_of(blocked))
                self._settled = False
                self._end()

    def _close(self) -> None:
        if not self.closing:
            self.seconds = self.now()
            cleanup.close_record(self)
            self.closing = True

    def _end(self) -> None:
        self._close()
        self.over = True
        self._main.wake()

    def _unwind(self) -> None:
        self.over = True
        others = self._others()
        with cleanup.no_logging():
            for each in others:
                each.wake()
            give_up = real.clock() + cleanup.GRACE_SECONDS
            for each in others:
                if each.actor is None and each.waiting is None and each.future is None:
                    cleanup.interrupt(each.thread)
            for each in others:
                real.join(each.thread, max(give_up - real.clock(), 0))
                cleanup.interrupt(each.thread)
                cleanup.forget(each)
        for thread in self._ended:
            real.join(thread, cleanup.GRACE_SECONDS)
        cleanup.release_locks(self._main)

    def _write_records(self, keep: int | None) -> None:
        """Write all but the last `keep`; or with None, up to the first young one whose handler is running."""
        with self._writing:
            records = self.records
            now = self.seconds if self.closing else self.now()
            if keep is None:
                batch = []
                for _ in range(len(records)):
                    if records[0].dur is None and now - records[0].t < OLDEST_SECONDS:
                        break
                    batch.append(records.popleft())
            else:
                batch = [records.popleft() for _ in range(len(records) - keep)]
            lines = self._lines.encode(batch, now)
            if self._writer is not None:
                self._writer.write(lines, flush=True)
            for record in batch:
                record.cause = None  # or the newest record would keep all of its ancestors


def _start_daemon(target: Callable[[], object], name: str) -> threading.Thread:
    """It cannot hang the exit, yet the threads that it makes are no daemons."""

    def live() -> None:
        thread._daemonic = False  # type: ignore[attr-defined]
        target()

    thread = threading.Thread(target=live, name=name, daemon=True)
    thread.start()
    return thread
