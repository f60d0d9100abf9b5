"""Threads that wait for one another through the operating system."""

import asyncio
import os
import select
import selectors
import socket
import socketserver
import subprocess
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.pool import ThreadPool

import pytest

from frenzy_actors import explore, replay

from .ordinary import Tally, in_threads, outcomes, verdict

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these use pipes and poll")


def over_a_pair(wait):
    def program(tally):
        near, far = socket.socketpair()
        with near, far:
            in_threads(lambda: (wait(near), tally.add(near.recv(1)[0])), lambda: (far.sendall(b"\2"), tally.add(1)))

    return program


def with_a_selector(sock):
    with selectors.DefaultSelector() as selector:
        selector.register(sock, selectors.EVENT_READ)
        assert selector.select()


def with_poll(sock):
    poller = select.poll()
    poller.register(sock, select.POLLIN)
    assert poller.poll()


def over_a_file_on_a_pipe(tally):
    out, into = os.pipe()

    def write():
        with open(into, "w") as file:
            file.write("2")
        tally.add(1)

    with open(out) as file:
        in_threads(lambda: tally.add(int(file.read())), write)


def over_loopback(tally):
    class Adds(socketserver.StreamRequestHandler):
        def handle(self):
            tally.add(int(self.rfile.readline()))

    def call():
        with socket.create_connection(server.server_address) as client:
            client.sendall(b"2\n")
        tally.add(1)

    with socketserver.TCPServer(("127.0.0.1", 0), Adds) as server:
        in_threads(server.handle_request, call)


def with_to_thread(tally):
    async def both():
        await asyncio.sleep(3600)
        await asyncio.gather(*(asyncio.to_thread(tally.add, amount) for amount in (1, 2)))

    asyncio.run(both())


def with_a_loop_on_another_thread(tally):
    async def add():
        tally.add(2)

    loop = asyncio.new_event_loop()
    (thread := threading.Thread(target=loop.run_forever)).start()
    future = asyncio.run_coroutine_threadsafe(add(), loop)
    tally.add(1)
    future.result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


def with_a_thread_pool(tally):
    with ThreadPool(2) as pool:
        pool.map(tally.add, [1, 2], 1)


WAITS = {
    "recv": over_a_pair(bool),
    "select": over_a_pair(lambda sock: select.select([sock], [], [])),
    "a selector": over_a_pair(with_a_selector),
    "poll": over_a_pair(with_poll),
    "a file on a pipe": over_a_file_on_a_pipe,
    "a server on loopback": over_loopback,
    "to_thread": with_to_thread,
    "run_coroutine_threadsafe": with_a_loop_on_another_thread,
    "ThreadPool": with_a_thread_pool,
}


def adds_up(name, in_halves):
    def program():
        WAITS[name](tally := Tally(in_halves))
        assert tally.total == 3, "an amount was lost"

    return program


@pytest.mark.parametrize("name", WAITS)
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning", "ignore::ResourceWarning")
def test_a_wait_is_no_failure_and_a_race_behind_it_is_found_and_replays(name):
    assert explore(adds_up(name, False), runs=20, watch=False).failure is None
    failure = explore(adds_up(name, True), trace="t.jsonl", watch=False).failure
    assert ("an amount was lost" in failure.story, "not deterministic" in failure.story) == (True, False)
    assert "an amount was lost" in replay(adds_up(name, True), "t.jsonl").failure


@pytest.mark.parametrize("name", ["recv", "a selector", "a file on a pipe", "a server on loopback"])
def test_a_program_that_waits_only_for_its_own_threads_can_be_proved(name):
    assert verdict(adds_up(name, False)) == "complete"


def test_callbacks_from_two_threads_reach_a_loop_in_either_order():
    def program():
        order, loop = [], asyncio.new_event_loop()
        in_threads(*[lambda name=name: loop.call_soon_threadsafe(order.append, name) for name in "ab"])
        loop.run_until_complete(asyncio.sleep(0))
        loop.close()
        return "".join(order)

    assert outcomes(program) == {"ab", "ba"}


def test_more_than_a_buffer_holds_gets_through_and_a_timeout_is_virtual():
    def program():
        near, far = socket.socketpair()
        with near, far, near.makefile("rb") as file:
            assert in_threads(lambda: far.sendall(bytes(1 << 20)), lambda: len(file.read(1 << 20)))[1] == 1 << 20
            near.settimeout(3600)
            began = time.monotonic()
            with pytest.raises(TimeoutError):
                near.recv(1)
            assert round(time.monotonic() - began) == 3600

    assert explore(program, runs=3, watch=False).failure is None


def test_a_read_that_nobody_answers_is_a_deadlock():
    def program():
        near, far = socket.socketpair()
        with near, far:
            near.recv(1)

    failure = explore(program).failure
    assert (failure.law, "main waits for data from a socket" in failure.story) == ("deadlock", True)


def test_a_child_process_is_waited_for_and_rules_out_a_proof(monkeypatch):
    monkeypatch.setenv("FRENZY_WATCHDOG", "60")
    code = "import os; print(input(), len(os.sched_getaffinity(0)) if hasattr(os, 'sched_getaffinity') else 0)"
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0

    def program():
        with subprocess.Popen([sys.executable, "-S", "-c", code], stdin=-1, stdout=-1, text=True) as child:
            answer, _ = in_threads(child.stdout.readline, lambda: print("hello", file=child.stdin, flush=True))
        assert answer == f"hello {cores}\n"

    found = explore(program, strategy="exhaustive", watch=False)
    assert (found.failure, found.complete, "the outside world" in found.verdict) == (None, False, True)


SENDS = {
    "sendall": lambda sock, data: sock.sendall(data),
    "send": lambda sock, data: sock.send(data),
    "send with flags": lambda sock, data: sock.send(data, 0),
    "sendmsg": lambda sock, data: sock.sendmsg([data[:1], data[1:]]),
    "os.write": lambda sock, data: os.write(sock.fileno(), data),
}


def how_many_fit(write, size):
    """`write` must not block."""
    count = 0
    with suppress(BlockingIOError):
        while write(bytes(size)) == size:
            count += 1
    return count


@pytest.mark.parametrize("name", SENDS)
@pytest.mark.parametrize("size", [2000, 7000])
def test_sends_are_a_deadlock_only_once_the_sockets_buffer_is_really_full(name, size):
    def program(count):
        near, far = socket.socketpair()
        with near, far:
            for _ in range(count):
                SENDS[name](near, bytes(size))
            assert near.getblocking()

    near, far = socket.socketpair()
    with near, far:
        near.setblocking(False)
        count = how_many_fit(near.send, size)
    assert (verdict(lambda: program(count)), verdict(lambda: program(count + 1))) == ("complete", "deadlock")


def test_writes_are_a_deadlock_only_once_the_pipe_is_really_full():
    def through_a_pipe(use):
        out, into = os.pipe()
        try:
            return use(into)
        finally:
            os.close(out)
            os.close(into)

    def measure(into):
        os.set_blocking(into, False)
        return how_many_fit(lambda data: os.write(into, data), 1000)

    def writing(count):
        return lambda: through_a_pipe(lambda into: [os.write(into, bytes(1000)) for _ in range(count)])

    count = through_a_pipe(measure)
    assert (verdict(writing(count)), verdict(writing(count + 1))) == ("complete", "deadlock")


@pytest.mark.parametrize(("name", "timeout"), [*((name, None) for name in SENDS), ("sendall", 5)])
def test_a_message_larger_than_the_buffer_arrives_whole(name, timeout):
    data = bytes(range(251)) * 4000

    def program():
        near, far = socket.socketpair()
        near.settimeout(timeout)

        def send():
            with near:
                SENDS[name](near, data)

        with far:
            _, got = in_threads(send, lambda: b"".join(iter(lambda: far.recv(1 << 20), b"")))
        assert got == data

    assert explore(program, runs=5, watch=False).failure is None
