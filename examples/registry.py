"""Who owns which name. `frenzy thread-safe examples/registry.py:Registry` finds the fault."""

import threading


class Registry:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._owners: dict[str, int] = {}

    def owner(self, name: str) -> int | None:
        with self._lock:
            return self._owners.get(name)

    def claim(self, name: str, owner: int) -> bool:
        if self.owner(name) is not None:
            return False
        with self._lock:
            self._owners[name] = owner
        return True

    def release(self, name: str) -> None:
        with self._lock:
            self._owners.pop(name, None)


class FixedRegistry(Registry):
    def claim(self, name: str, owner: int) -> bool:
        with self._lock:
            return super().claim(name, owner)
