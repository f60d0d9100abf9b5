import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from frenzy_actors.core.process import tuning

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux is tuned")


def on_a_new_thread(work):
    with ThreadPoolExecutor(1) as executor:
        return executor.submit(work).result()


def before_within_and_after(read):
    def look():
        os.nice(1)  # this thread's alone
        before = read()
        with tuning.one_core():
            within = on_a_new_thread(read)
        return before, within, read()

    return on_a_new_thread(look)


def test_threads_share_a_core_and_keep_their_priority_and_the_caller_gets_its_own_back():
    before, within, after = before_within_and_after(
        lambda: (len(os.sched_getaffinity(0)), os.sched_getscheduler(0), os.nice(0))
    )
    assert (within, after) == ((1, os.SCHED_BATCH, before[2]), before)
