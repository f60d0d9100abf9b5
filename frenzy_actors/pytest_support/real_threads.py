"""A test's last run, on real threads. Virtual time may be what has made it pass, since computing takes none there."""

import math
from contextlib import suppress
from dataclasses import replace

from ..threads import patience
from .engine import Played, PytestEngine, TimedOut
from .program import PytestProgram, TestReports
from .result import LEAVES_STATE, Result
from .summary import Note, Reason
from .usual import run_on_real_threads

#: A test that sleeps for longer than this counts on virtual time, and is never run as usual.
LONGEST_USUAL_SECONDS = 60
#: A test that has passed under control hangs on real threads if it takes this many times as long, and so many seconds.
HANG_RATIO = 10
HANG_SECONDS = 30


def real_seconds(test: PytestProgram) -> float:
    """How long a test may wait in real time. It must be able to reach its timeout, as it does without us."""
    return math.inf if _timeout(test) <= LONGEST_USUAL_SECONDS else LONGEST_USUAL_SECONDS


def can_run_in_real_time(test: PytestProgram, first: Played) -> bool:
    waited = first.attempt.waited
    return waited < real_seconds(test) or waited >= _timeout(test)


def _timeout(test: PytestProgram) -> float:
    return test.timeouts.limit(test.item) or math.inf


def unexpected_pass(engine: PytestEngine) -> Result | None:
    """A strict xfail that has failed under control may pass on real threads, and is then red. None if it does not."""
    with engine.quietly():
        usual = run_on_real_threads(engine.test, HANG_SECONDS)
    if usual is not None and usual.failed:
        return Result(usual, Note(Reason.FAILS, schedules=engine.schedules))
    return None


def confirm_pass(engine: PytestEngine, result: Result, first: Played, *, is_a_schedule: bool) -> Result:
    """For a test that has passed in virtual time. If this run `is_a_schedule`, the summary counts it as one."""
    note = result.note
    waited = first.attempt.waited
    spare = patience() if note.reason is Reason.UNREPEATABLE else HANG_SECONDS
    limit = 2 * waited + HANG_RATIO * first.attempt.seconds + spare
    with engine.quietly():
        usual = run_on_real_threads(engine.test, limit)
        if (usual is None or usual.failed) and engine.is_fresh_start_to_blame():
            usual = run_on_real_threads(engine.test, limit)
        if usual is not None and not usual.failed:
            note = replace(note, schedules=note.schedules + is_a_schedule)
            return replace(result, attempt=result.attempt if usual.skipped else usual, note=note)
        if _is_left_state(engine, first, usual):
            if note.reason is Reason.UNREPEATABLE:
                return result
            return replace(result, note=Note(Reason.UNREPEATABLE, LEAVES_STATE, engine.schedules))
    story = "It passes in virtual time, where computing takes no time. This run was on real threads, in real time."
    failed = Note(Reason.FAILS, schedules=engine.schedules)
    if usual is None:
        return Result(TestReports(), failed, f"The test had not ended after {limit:.0f} s.", story)
    return Result(usual, failed, story=story)


def _is_left_state(engine: PytestEngine, first: Played, usual: TestReports | None) -> bool:
    """Whether earlier runs are why a test has failed or hung on real threads: it then does under control too."""
    engine.failed_at.clear()
    with suppress(TimedOut):
        if engine.still_passes(first):
            return False
    return usual is None or not engine.failed_at or not engine.failed_at.isdisjoint({None, usual.failed_at})
