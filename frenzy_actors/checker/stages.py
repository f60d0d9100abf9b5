"""Where a scenario's calls are made: on threads, or for a class that has `async` methods on tasks.

A play is written once, as a coroutine. On threads it never suspends.
"""

import threading
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, Protocol

#: By this, the search lets a sleep in this module end at any turn of the loop.
__frenzy_io__ = True

Work = Callable[[], Coroutine[Any, Any, None]]


class Signal(Protocol):
    def release(self) -> None: ...

    async def wait(self, seconds: float | None = None) -> bool: ...


class Stage(Protocol):
    #: `thread` or `task`.
    noun: str

    def run(self, work: Work) -> None: ...

    def start(self, name: str, work: Work) -> object: ...

    async def join(self, started: Sequence[Any]) -> None: ...

    def signal(self) -> Signal: ...

    async def arrive(self) -> None:
        """Before each of a scenario's calls, which may come at any moment."""


class _ThreadSignal(threading.Semaphore):
    async def wait(self, seconds: float | None = None) -> bool:
        return self.acquire(timeout=seconds)


class Threads:
    noun = "thread"

    def run(self, work: Work) -> None:
        for _ in work().__await__():
            raise RuntimeError("a play on threads has awaited something")

    def start(self, name: str, work: Work) -> object:
        thread = threading.Thread(target=self.run, args=[work], name=name)
        thread.start()
        return thread

    async def join(self, started: Sequence[Any]) -> None:
        for each in started:
            each.join()

    def signal(self) -> Signal:
        return _ThreadSignal(0)

    async def arrive(self) -> None: ...


class _TaskSignal:
    def __init__(self, asyncio: Any) -> None:
        self._asyncio = asyncio
        self._semaphore = asyncio.Semaphore(0)

    def release(self) -> None:
        self._semaphore.release()

    async def wait(self, seconds: float | None = None) -> bool:
        try:
            async with self._asyncio.timeout(seconds):
                return bool(await self._semaphore.acquire())
        except TimeoutError:
            return False


class Tasks:
    noun = "task"

    def __init__(self) -> None:
        import asyncio

        self._asyncio = asyncio

    def run(self, work: Work) -> None:
        self._asyncio.run(work())

    def start(self, name: str, work: Work) -> object:
        return self._asyncio.create_task(work(), name=name)

    async def join(self, started: Sequence[Any]) -> None:
        await self._asyncio.gather(*started)

    def signal(self) -> Signal:
        return _TaskSignal(self._asyncio)

    async def arrive(self) -> None:
        await self._asyncio.sleep(1e-6)
