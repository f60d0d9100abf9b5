from functools import partial
from itertools import permutations

from frenzy_actors.lab import Exercise, Puzzle, every, require, together

from .starters.two_purses import Purse, pay

#: The giver's number, the taker's, and the price.
Payment = tuple[int, int, int]


def market(coins: dict[int, int], **payments: Payment) -> None:
    purses = {number: Purse(number, each) for number, each in coins.items()}
    paid: dict[str, bool] = {}

    def trade(name: str) -> None:
        giver, taker, price = payments[name]
        paid[name] = bool(pay(purses[giver], purses[taker], price))

    together(**{name: partial(trade, name) for name in payments})
    found = {number: purse.coins for number, purse in purses.items()}
    require(min(found.values()) >= 0, "no purse is overdrawn", f"the purses hold {found}")
    due = dict(coins)
    for giver, taker, price in (each for name, each in payments.items() if paid[name]):
        due[giver], due[taker] = due[giver] - price, due[taker] + price
    require(found == due, "every payment counts", f"the purses hold {found}, and should hold {due}")
    is_fair = any(paid == one_at_a_time(coins, payments, order) for order in permutations(payments))
    require(is_fair, "a payment is made if the purse covers it", f"in no order would pay() have said {paid}")


def one_at_a_time(coins: dict[int, int], payments: dict[str, Payment], order: tuple[str, ...]) -> dict[str, bool]:
    left, paid = dict(coins), {}
    for name in order:
        giver, taker, price = payments[name]
        paid[name] = left[giver] >= price
        if paid[name]:
            left[giver], left[taker] = left[giver] - price, left[taker] + price
    return paid


def ring(purses: tuple[int, ...], coins: str) -> None:
    """Each pays the next."""
    step = {"equal": 0, "rising": 1, "falling": -1}[coins]
    pairs = zip(purses, (*purses[1:], purses[0]), strict=True)
    payments = {f"trader_{giver}": (giver, taker, 2) for giver, taker in pairs}
    market({number: 9 + step * number for number in purses}, **payments)


RINGS = [(1, *others) for count in (2, 3, 4) for others in permutations(range(2, count + 1))]


exercise = Exercise(
    kind="threads",
    scenarios={
        "each pays the other": partial(market, {1: 10, 2: 10}, ann=(1, 2, 3), bob=(2, 1, 5)),
        "each pays the other, from unlike purses": partial(market, {7: 9, 3: 8}, ann=(7, 3, 4), bob=(3, 7, 4)),
        "enough for one payment": partial(market, {5: 10, 2: 0, 9: 0}, ann=(5, 2, 7), bob=(5, 9, 7)),
        "two pay one": partial(market, {1: 5, 2: 5, 0: 1}, ann=(1, 0, 2), bob=(2, 0, 5)),
        "three in a ring": partial(market, {4: 6, 8: 6, 6: 6}, ann=(4, 8, 1), bob=(8, 6, 2), cy=(6, 4, 3)),
    },
    large={
        "four among three purses": partial(
            market, {3: 5, 1: 0, 2: 9}, ann=(3, 1, 5), bob=(1, 2, 4), cy=(2, 3, 6), dee=(2, 1, 6)
        )
    },
    variants=every(ring, purses=RINGS, coins=("equal", "rising", "falling")),
)

puzzle = Puzzle(
    title="Two purses",
    story="Ann pays Bob 3, and Bob pays Ann 5. Each purse has a lock, and no coin moves unless both are held, so "
    "the money is perfectly safe. See to it that it never moves at all.",
    law="Nobody waits for ever.",
    topic="Lock order",
    why="Each took the lock of their own purse first, and then waited for the other's. The waits form a ring, and "
    "nobody lets go while they wait.",
    fix="Have every thread take locks in one agreed order, such as the lower purse number first.",
    par=6,
)
