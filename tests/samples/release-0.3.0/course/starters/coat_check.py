"""The tip jar. You are the jar.

Around you: any number of threads add() tips, and the owner may empty() the jar at any
time, which returns all that was in it.

The law: every coin comes out of the jar exactly once.
"""


class Jar:
    def __init__(self) -> None:
        self.coins = 0

    def add(self, tip: int) -> None:
        coins = self.coins
        self.coins = coins + tip

    def empty(self) -> int:
        coins = self.coins
        self.coins = 0
        return coins
