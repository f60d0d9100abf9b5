"""Small asyncio programs. Each passes on an idle loop, and takes `fixed` to be sound under any hold-up too."""

import asyncio
import socket
import time
from contextlib import nullcontext, suppress


async def soon(seconds, work):
    await asyncio.sleep(seconds)
    return await work()


async def check_then_act(fixed):
    tickets, sold = [1], []

    async def buy():
        if tickets:
            ticket = tickets.pop() if fixed else tickets[0]
            await asyncio.sleep(0.002)
            tickets.clear()
            sold.append(ticket)

    await asyncio.gather(soon(0.01, buy), soon(0.07, buy))
    assert sold == [1]


async def timeout_cuts_a_move_in_half(fixed):
    here, there = ["box"], []

    async def move():
        box = here[0] if fixed else here.pop()
        await asyncio.sleep(0.01)
        here.clear()
        there.append(box)

    with suppress(TimeoutError):
        async with asyncio.timeout(0.08):
            await move()
    assert here + there == ["box"]


async def locks_in_two_orders(fixed):
    left, right = asyncio.Lock(), asyncio.Lock()

    async def eat(first, second):
        async with first:
            await asyncio.sleep(0.005)
            async with second:
                pass

    other_order = (left, right) if fixed else (right, left)
    await asyncio.gather(soon(0.01, lambda: eat(left, right)), soon(0.06, lambda: eat(*other_order)))


async def counts_on_a_quick_thread(fixed):
    made = []
    job = asyncio.get_running_loop().run_in_executor(None, made.append, "file")
    await (job if fixed else asyncio.sleep(0.05))
    assert made == ["file"]


async def two_writers_on_a_stream(fixed):
    (reader, near), (_, far) = [await asyncio.open_connection(sock=each) for each in socket.socketpair()]
    turn = asyncio.Lock() if fixed else nullcontext()

    async def say():
        async with turn:
            far.write(b"(")
            await asyncio.sleep(0.005)
            far.write(b")")

    heard, *_ = await asyncio.gather(reader.readexactly(4), soon(0.01, say), soon(0.05, say))
    near.close()
    far.close()
    assert heard == b"()()"


async def takes_one_of_those_done(fixed):
    jobs = [asyncio.create_task(asyncio.sleep(seconds)) for seconds in (0.01, 0.06)]
    done, pending = await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
    assert (len(done) if fixed else 1) + len(pending) == 2


async def counts_on_the_order_of_a_set(fixed):
    jobs = [asyncio.create_task(asyncio.sleep(0, name)) for name in "ab"]
    done, _ = await asyncio.wait(jobs)
    assert [each.result() for each in (jobs if fixed else done)] == ["a", "b"]


async def blocks_the_loop_past_a_timer(fixed):
    rung = []
    asyncio.get_running_loop().call_later(0.5 if fixed else 0.3, rung.append, True)
    time.sleep(0.25)
    await asyncio.sleep(0.001)
    assert not rung


RACES = [
    check_then_act,
    timeout_cuts_a_move_in_half,
    locks_in_two_orders,
    counts_on_a_quick_thread,
    two_writers_on_a_stream,
    takes_one_of_those_done,
    counts_on_the_order_of_a_set,
    blocks_the_loop_past_a_timer,
]


async def leaks_a_connection(fixed):
    pool = ["connection"]

    async def handle():
        taken = pool.pop()
        try:
            await asyncio.sleep(0.01)
        finally:
            if not fixed:
                await asyncio.sleep(0)
            pool.append(taken)

    await asyncio.wait([asyncio.create_task(handle(), name="request-7")])
    assert pool == ["connection"]


def program(scenario, fixed=False):
    return lambda: asyncio.run(scenario(fixed))
