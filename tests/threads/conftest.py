import queue
import threading
import time
import uuid

import pykka
import pytest

from . import programs

#: By Python, and by pytest 8 in each phase of a test.
SET_BY_OTHERS = ("__warningregistry__", "excepthook")


@pytest.fixture(autouse=True)
def no_patch_is_left():
    owners = [threading, threading.Thread, threading.Event, threading.Condition, time, queue, queue.Queue, uuid]
    owners += [pykka.Actor, pykka.ActorRef, pykka.ActorProxy, pykka.ActorRegistry, pykka.ThreadingFuture, programs]
    before = [dict(vars(owner)) for owner in owners]
    yield
    for owner, was in zip(owners, before, strict=True):
        now = {**vars(owner), **{name: was.get(name) for name in SET_BY_OTHERS}}
        assert [name for name in {*was, *now} if now.get(name) is not was.get(name)] == [], owner
