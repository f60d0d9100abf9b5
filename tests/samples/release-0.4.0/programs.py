import asyncio


class Tickets:
    def __init__(self):
        self._next = 0

    def take(self):
        ticket = self._next
        self._next = ticket + 1
        return ticket


async def overspends():
    purse = {"coins": 1}

    async def spend(delay):
        await asyncio.sleep(delay)
        if purse["coins"]:
            await asyncio.sleep(0.01)
            purse["coins"] -= 1

    await asyncio.gather(spend(0.01), spend(0.04))
    assert purse["coins"] == 0, "a coin was spent twice"
