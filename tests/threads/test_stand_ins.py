"""What stands in for a lock, a queue or a function passes for the real one, in a run and outside any."""

import _queue
import _thread
import abc
import copy
import inspect
import multiprocessing
import pickle
import queue
import select
import selectors
import socket
import threading
import time
from unittest import mock

import pytest

from frenzy_actors import explore
from frenzy_actors.core.libraries.renaming import Rename
from frenzy_actors.threads.patches import install
from frenzy_actors.threads.patches.patching import Redirect

from .ordinary import in_threads, outcomes

#: In a mock, where the search does not look for names to replace.
GENUINE = mock.Mock(lock=_thread.LockType, rlock=_thread.RLock, queue=_queue.SimpleQueue)
JOBS = queue.SimpleQueue()
NAMES = {JOBS: "jobs"}


class Backlog(queue.SimpleQueue):
    pass


@pytest.fixture(params=["between runs", "in a run"])
def patched(request):
    """Calls a function under the patches."""

    def call(function):
        results = []
        with install.for_control():
            if request.param == "between runs":
                return function()
            failure = explore(lambda: results.append(function()), runs=1).failure
        assert failure is None, failure.story
        return results[0]

    return call


def test_each_lock_is_of_its_own_type_and_not_of_the_others(patched):
    def look():
        lock, rlock = threading.Lock(), threading.RLock()
        by_type = {GENUINE.lock: "lock", GENUINE.rlock: "rlock"}
        return [
            [isinstance(each, kind) for each in (lock, rlock) for kind in (GENUINE.lock, GENUINE.rlock)],
            [isinstance(each, type(lock)) for each in (_thread.allocate_lock(), _thread.RLock(), rlock, 1)],
            [by_type[type(lock)], by_type[type(rlock)], repr(type(lock))],
            [type(lock) is _thread.LockType, issubclass(type(rlock), type(lock))],
            [hasattr(each, name) for each in (lock, rlock) for name in ("locked", "acquire_lock")],
            [dir(lock), dir(rlock)],
        ]

    assert patched(look) == look()


def test_a_subclass_of_a_locks_type_has_only_its_own_objects(patched):
    def look():
        class Guard(type(threading.RLock())):
            pass

        return [isinstance(each, kind) for each in (Guard(), threading.RLock()) for kind in (Guard, GENUINE.rlock)]

    assert patched(look) == [True, True, False, True]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_lock_still_cannot_be_copied(patched, duplicate):
    def refusal():
        with pytest.raises(TypeError) as caught:
            duplicate(threading.Lock())
        return str(caught.value)

    assert patched(refusal) == refusal()


def test_a_simple_queue_is_one_whenever_it_or_its_class_was_made(patched):
    early = Backlog()

    def look():
        class Abstract(queue.SimpleQueue, abc.ABC):
            pass

        made = [early, queue.SimpleQueue(), _queue.SimpleQueue(), Abstract(), queue.Queue()]
        return [[isinstance(each, kind) for kind in (queue.SimpleQueue, GENUINE.queue, Abstract)] for each in made]

    assert patched(look) == look()


def test_a_modules_simple_queue_is_scheduled_and_stays_the_same_object():
    address = id(JOBS)

    def program():
        in_threads(lambda: JOBS.put("a"), lambda: JOBS.put("b"))
        return JOBS.get() + JOBS.get(), NAMES[JOBS], isinstance(JOBS, queue.SimpleQueue), id(JOBS)

    assert outcomes(program) == {(order, "jobs", True, address) for order in ("ab", "ba")}
    assert type(JOBS) is _queue.SimpleQueue


@pytest.mark.skipif(not hasattr(select, "epoll"), reason="only Linux has epoll")
def test_pollers_are_of_their_types(patched):
    poll_type = type(select.poll())

    def look():
        with select.epoll() as epoll, selectors.EpollSelector() as selector:
            return [
                [isinstance(each, select.epoll) for each in (epoll, selector._selector, select.poll())],
                [type(epoll) is select.epoll, issubclass(type(selector._selector), select.epoll)],
                [isinstance(select.poll(), poll_type), hasattr(select.poll(), "__enter__")],
                [hasattr(select.epoll, "fromfd"), hasattr(mock.create_autospec(select.epoll), "modify")],
            ]

    assert patched(look) == look()


def test_a_lock_between_processes_is_of_its_type(patched):
    module = pytest.importorskip("_multiprocessing")
    assert patched(lambda: isinstance(multiprocessing.Lock()._semlock, module.SemLock))


def test_an_autospec_checks_calls_as_it_would_without_us(patched):
    def look():
        with mock.patch("threading.Thread", autospec=True) as made:
            threading.Thread(None, print).join(1)
            with pytest.raises(TypeError):
                threading.Thread(targit=print)
        made.assert_called_once_with(group=None, target=print)
        made.return_value.join.assert_called_once_with(timeout=1)
        for kind in (queue.Queue, queue.SimpleQueue, threading.Event, threading.Lock, socket.socket, time):
            mock.create_autospec(kind)
        return sorted(name for name in dir(made) if not name.startswith("_"))

    assert patched(look) == look()


def looks_of(function):
    try:
        signature = list(inspect.signature(function).parameters.values())
    except ValueError:
        signature = None
    if isinstance(function, type) or function.__name__ in ("RLock", "allocate_lock"):
        return signature
    return signature, function.__qualname__, function.__doc__


def test_whatever_is_patched_keeps_its_signature_its_name_and_its_documentation():
    patches = [*install._FOR_RECORDING, *install._FOR_CONTROL]
    names = [(each.target, each.name) for each in patches if isinstance(each, Rename)]
    names = [(target, name) for target, name in names if name[0] != "_" or name == "__init__"]
    names = [(target, name) for target, name in names if callable(getattr(target, name, None))]
    built_in = [each._function for each in patches if isinstance(each, Redirect)]

    def look():
        return [looks_of(each) for each in (*built_in, *(getattr(*each) for each in names))]

    before = look()
    with install.for_control():
        after = look()
    assert len(before) > 60
    # A built-in class that has no signature may gain one.
    assert [(old, new) for old, new in zip(before, after, strict=True) if old not in (new, None)] == []
