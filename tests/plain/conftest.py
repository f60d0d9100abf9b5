import queue
import random
import threading
import time
import uuid

import pykka
import pytest

from . import programs


@pytest.fixture(autouse=True)
def no_patch_is_left():
    owners = [threading, threading.Thread, threading.Event, threading.Condition, time, queue, queue.Queue, uuid]
    owners += [pykka.Actor, pykka.ActorRef, pykka.ActorProxy, pykka.ActorRegistry, pykka.ThreadingFuture, programs]
    before, state = [dict(vars(owner)) for owner in owners], random.getstate()
    yield
    assert [dict(vars(owner)) for owner in owners] == before
    assert random.getstate() == state
