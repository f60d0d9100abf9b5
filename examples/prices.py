"""A cache for asyncio that can fetch one price twice, though only on a busy loop. It imports nothing of ours."""

import asyncio


class Prices:
    def __init__(self) -> None:
        self.known: dict[str, int] = {}
        self.fetches = 0

    async def get(self, item: str) -> int:
        if item not in self.known:
            self.known[item] = await self.fetch(item)
        return self.known[item]

    async def fetch(self, item: str) -> int:
        self.fetches += 1
        await asyncio.sleep(0.01)
        return len(item)


class LockedPrices(Prices):
    def __init__(self) -> None:
        super().__init__()
        self.lock = asyncio.Lock()

    async def get(self, item: str) -> int:
        async with self.lock:
            return await super().get(item)


async def shop(prices: Prices) -> None:
    async def shopper(arrives: float) -> None:
        await asyncio.sleep(arrives)
        await prices.get("tea")

    await asyncio.gather(shopper(0.01), shopper(0.05))
    assert prices.fetches == 1, "the price was fetched twice"


async def main() -> None:
    await shop(Prices())


async def fixed() -> None:
    await shop(LockedPrices())
