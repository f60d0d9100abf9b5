"""Every private name of pykka's that either engine counts on.

Importing this never fails. Each engine calls `require` before a run, so that a pykka which lacks one of them is
reported in a line. actors/pykka_hooks.py and threads/patches/ say what each is needed for.
"""

import importlib
from typing import Any

import pykka

from .unsupported import unsupported

#: What pykka keeps on each actor, which is no part of the state that we show.
ACTOR_FIELDS = frozenset({"actor_urn", "actor_inbox", "actor_ref", "actor_stopped", "_actor_ref"})
#: The hooks that we call or replace, by their class.
_MEMBERS = {
    pykka.ThreadingActor: ("_create_actor_inbox",),
    pykka.Actor: (
        *("_actor_loop", "_actor_loop_setup", "_actor_loop_running"),
        *("_handle_receive", "_handle_failure", "_stop"),
    ),
    pykka.ActorRegistry: ("_actor_refs", "_actor_refs_lock"),
}
#: The fields that we read or write, by the class whose `__init__` sets them.
_FIELDS: dict[Any, tuple[str, ...]] = {
    pykka.Future: ("_get_hook",),
    pykka.ThreadingFuture: ("_condition", "_result"),
    pykka.ActorProxy: ("_attr_path",),
}
#: Found now, since the patches will replace some of what is looked at.
_missing = [f"{kind.__name__}.{name}" for kind, names in _MEMBERS.items() for name in names if not hasattr(kind, name)]
_missing += [
    f"{kind.__name__}.{name}"
    for kind, names in _FIELDS.items()
    for name in names
    if name not in kind.__init__.__code__.co_names
]


def _find(module: str, name: str) -> Any:
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError):
        _missing.append(f"{module}.{name}")
        return None


Envelope = _find("pykka._envelope", "Envelope")
FutureResult = _find("pykka._threading", "ThreadingFutureResult")
ActorStop = _find("pykka.messages", "_ActorStop")


def require() -> None:
    if _missing:
        raise unsupported("pykka", _missing[0], "pykka==4.5.0")
