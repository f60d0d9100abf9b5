import queue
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
    before = [dict(vars(owner)) for owner in owners]
    yield
    for owner, was in zip(owners, before, strict=True):
        now = {**vars(owner), "__warningregistry__": was.get("__warningregistry__")}
        assert [name for name in {*was, *now} if now.get(name) is not was.get(name)] == [], owner
