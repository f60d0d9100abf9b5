"""Two purses. You are the purses, and pay().

Around you: any number of threads pay() from one purse to another. It returns whether
there was enough. No two purses have the same number, and none pays itself. Afterward,
an auditor looks at each purse's `coins`.

The laws: nobody waits for ever, every payment counts, and no purse is overdrawn. A
payment that the purse covers is made.
"""

import threading


class Purse:
    def __init__(self, number: int, coins: int) -> None:
        self.number = number
        self.coins = coins
        self.lock = threading.Lock()


def pay(giver: Purse, taker: Purse, price: int) -> bool:
    with giver.lock:
        if giver.coins < price:
            return False
        with taker.lock:
            giver.coins -= price
            taker.coins += price
    return True
