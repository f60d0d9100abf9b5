from functools import partial

from frenzy_actors.lab import Exercise, Puzzle, every, happens, require, together

from .starters.cold_cache import Cookbook


def service(**orders: list[str]) -> None:
    fetched: set[str] = set()

    def fetch(dish: str) -> str:
        happens(f"fetches {dish}")
        require(dish not in fetched, "each recipe is fetched only once", f"{dish} was fetched again")
        fetched.add(dish)
        return f"{dish} card"

    def cook(dishes: list[str]) -> None:
        for dish in dishes:
            recipe = book.get(dish)
            is_right = recipe == f"{dish} card" and dish in fetched
            require(is_right, "everyone gets the recipe they asked for", f"get({dish!r}) returned {recipe!r}")

    book = Cookbook(fetch)
    together(**{name: partial(cook, dishes) for name, dishes in orders.items()})


MENU = [f"dish-{number}" for number in range(40)]


def kitchen(cooks: int, dishes: int, head_start: int) -> None:
    """Each cook goes round the same dishes, so many ahead of the cook before."""
    rounds = ([MENU[(cook * head_start + each) % dishes] for each in range(dishes)] for cook in range(cooks))
    service(**{f"cook_{number}": menu for number, menu in enumerate(rounds, 1)})


exercise = Exercise(
    kind="threads",
    scenarios={
        "both want soup": partial(service, ann=["soup"], bob=["soup"]),
        "two dishes, in either order": partial(service, ann=["soup", "pie"], bob=["pie", "soup"]),
        "three want soup": partial(service, ann=["soup"], bob=["soup"], cy=["soup"]),
    },
    large={
        "four cooks": partial(service, ann=MENU[:3], bob=MENU[2::-1], cy=MENU[1:3], dee=MENU[:1] * 2),
        "a long menu, twice": partial(service, ann=MENU * 2, bob=MENU[:2]),
    },
    variants=every(kitchen, cooks=(2, 3, 4), dishes=(2, 3), head_start=(0, 1, -1)),
)

puzzle = Puzzle(
    title="The cold cache",
    story="Ann and Bob both want the recipe for soup. A trip to the library is slow, so the cookbook keeps what it "
    "has fetched, and a lock lets only one of them go at a time. Waste a trip.",
    law="Each recipe is fetched only once.",
    topic="A cache filled twice",
    why="Both saw that the recipe was missing before either had stored it. The lock only made them take turns at "
    "fetching it.",
    fix="Look again once you hold the lock, or take the lock before you look at all.",
    par=7,
)
