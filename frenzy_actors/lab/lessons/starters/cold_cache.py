"""The cold cache. You are the cookbook.

Around you: any number of threads get() recipes by the name of a dish. You are given
fetch(), which brings one from the library, and is slow.

The laws: each recipe is fetched only once, and everyone gets the one they asked for.
"""

import threading
from collections.abc import Callable


class Cookbook:
    def __init__(self, fetch: Callable[[str], str]) -> None:
        self.fetch = fetch
        self.recipes: dict[str, str] = {}
        self.lock = threading.Lock()

    def get(self, dish: str) -> str:
        if dish not in self.recipes:
            with self.lock:
                recipe = self.fetch(dish)
                self.recipes[dish] = recipe
        return self.recipes[dish]
