"""What a key means on any keyboard layout.

Steering goes by a key's place, so the WASD block is ZQSD in France. Everything else goes by what the
key types. A shortcut that cannot be typed, because the alphabet is not Latin or its key steers, is
at the place that it has on a US keyboard.
"""

import string
from collections.abc import Container

import pygame

#: Names for the four keys of the WASD block, whatever they type.
STEERING = {"up": "place w", "left": "place a", "down": "place s", "right": "place d"}

_US_KEYS = {getattr(pygame, f"KSCAN_{key.upper()}"): key for key in string.ascii_lowercase + string.digits}
_CAPS = {"return": "Enter", "escape": "Esc"}


def meaning(event: pygame.Event, declared: Container[str]) -> str:
    """The declared name that a key press stands for, or else the key's own name."""
    place = _US_KEYS.get(event.dict.get("scancode"), "")
    typed = event.unicode.lower()
    own_name = pygame.key.name(event.key)
    by_place = place.isdigit() or not _types_latin(event) or _steers(place, declared)
    candidates = (f"place {place}", typed, own_name, place if by_place else "")
    return next((name for name in candidates if name in declared), own_name)


def cap(name: str, declared: Container[str] = ()) -> str:
    """What is printed on the key that does `name`."""
    if name.startswith("place ") or _steers(name, declared):
        letter = name[-1]
        here = (key for key in string.ascii_lowercase if _place_of(key) == letter)
        return next(here, letter).upper()
    return _CAPS.get(name, name.title())


def localized(text: str) -> str:
    """With WASD changed to whatever those keys are called on this layout."""
    return text.replace("WASD", "".join(map(cap, STEERING.values()))) if "WASD" in text else text


def _types_latin(event: pygame.Event) -> bool:
    return bool(event.unicode.isascii() if event.unicode else 0 < event.key < 128)


def _steers(letter: str, declared: Container[str]) -> bool:
    """Whether the key that types a letter is taken for steering."""
    return len(letter) == 1 and f"place {_place_of(letter)}" in declared


def _place_of(letter: str) -> str:
    # Indexing this table with a key code looks up that key's scancode in the current layout.
    return _US_KEYS.get(pygame.key.ScancodeWrapper(range(512))[ord(letter)], "")  # type: ignore[arg-type]
