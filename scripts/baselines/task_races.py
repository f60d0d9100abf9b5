"""Programs of asyncio tasks, in a form that any tool can run. It imports nothing of ours.

Each class is the shared state. `jobs` run as a task each, and `holds` must then be true. A race passes on an idle loop
and fails on one that is held up for under 0.1 s. Its repair, and each of `SOUND`, pass on any real loop.
"""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from typing import Any


class Program:
    jobs: tuple[str, ...] = ("early", "late")

    def __init__(self, repaired: bool) -> None:
        self.repaired = repaired
        self.guard: AbstractAsyncContextManager[Any] = asyncio.Lock() if repaired else nullcontext()
        self.count = 0
        self.notes: list[str] = []

    async def early(self) -> None:
        await asyncio.sleep(0.01)
        await self.work()

    async def late(self) -> None:
        await asyncio.sleep(0.05)
        await self.work()

    async def work(self) -> None:
        raise NotImplementedError

    def holds(self) -> bool:
        raise NotImplementedError


class LostUpdate(Program):
    async def work(self) -> None:
        async with self.guard:
            count = self.count
            await asyncio.sleep(0.005)
            self.count = count + 1

    def holds(self) -> bool:
        return self.count == 2


class DoubleFetch(Program):
    async def work(self) -> None:
        async with self.guard:
            if not self.notes:
                await asyncio.sleep(0.005)
                self.notes.append("fetched")

    def holds(self) -> bool:
        return self.notes == ["fetched"]


class MixedFrames(Program):
    async def work(self) -> None:
        async with self.guard:
            self.notes.append("head")
            await asyncio.sleep(0)
            self.notes.append("body")

    def holds(self) -> bool:
        return self.notes == ["head", "body"] * 2


class TimeoutInTheMiddle(Program):
    jobs = ("work",)

    async def work(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(0.06):
                self.count -= 1
                try:
                    await asyncio.sleep(0.01)
                finally:
                    self.count += self.repaired
                self.count += not self.repaired

    def holds(self) -> bool:
        return self.count == 0


class SleepsToWait(Program):
    jobs = ("work", "use")

    def __init__(self, repaired: bool) -> None:
        super().__init__(repaired)
        self.ready = asyncio.Event()

    async def work(self) -> None:
        await asyncio.sleep(0.005)
        await asyncio.sleep(0.005)
        self.notes.append("made")
        self.ready.set()

    async def use(self) -> None:
        await (self.ready.wait() if self.repaired else asyncio.sleep(0.05))
        self.notes.append("used")

    def holds(self) -> bool:
        return self.notes == ["made", "used"]


class StartInOrder(Program):
    async def early(self) -> None:
        self.notes.append("early")

    async def late(self) -> None:
        self.notes.append("late")

    def holds(self) -> bool:
        return self.notes == ["early", "late"]


class OneYieldToSubscribe(StartInOrder):
    jobs = ("publish", "early")

    async def publish(self) -> None:
        await asyncio.sleep(0)
        self.notes.append("late")


class ShorterSleepFirst(StartInOrder):
    async def early(self) -> None:
        await asyncio.sleep(0.01)
        await super().early()

    async def late(self) -> None:
        await asyncio.sleep(0.02)
        await super().late()


RACES: list[type[Program]] = [LostUpdate, DoubleFetch, MixedFrames, TimeoutInTheMiddle, SleepsToWait]
SOUND: list[type[Program]] = [StartInOrder, OneYieldToSubscribe, ShorterSleepFirst]


async def as_tasks(program: type[Program], repaired: bool) -> None:
    state = program(repaired)
    await asyncio.gather(*(getattr(state, job)() for job in program.jobs))
    assert state.holds()
