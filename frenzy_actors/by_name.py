"""The public `explore`, which also takes a built-in game's name. The toolkit's own knows no game."""

from functools import partial, wraps
from typing import Any

from . import api
from .actors.system import System
from .search.verdict import Search
from .targets import BuiltIn


@wraps(api.explore)
def explore(system: System | api.Function | str, **options: Any) -> Search:
    if not isinstance(system, str):
        return api.explore(system, **options)
    from .games.catalogue import named_game  # only now, so that a user's own search loads no game

    return api.explore(BuiltIn(partial(named_game, system)), **options)


explore.__module__ = "frenzy_actors"  # where pickle will find it
