"""An actor's state, as text."""

from collections.abc import Mapping
from itertools import islice
from types import MemberDescriptorType

import pykka

from ...core.libraries.pykka_internals import ACTOR_FIELDS
from ...core.origin import Origin, origin_of_module
from ...core.text.masking import KEEP_ALL, Mask
from ...core.text.values import shown
from ..drawn import Drawn
from ..messages import Address

MOST_FIELDS = 24
_RUNTIME_FIELDS = {"sender", *ACTOR_FIELDS}
_CLASS_SETTINGS = {"expendable", "use_daemon_thread", "pykka_traversable"}

Fields = Mapping[str, str]


def fields_of(actor: object, mask: Mask = KEEP_ALL) -> Fields:
    """An actor's state. Names with two underscores are left out."""
    if isinstance(actor, Drawn):
        return actor.shown_fields()
    values: dict[str, object] = {}
    for owner in reversed(type(actor).__mro__):
        if owner not in pykka.ThreadingActor.__mro__ and origin_of_module(owner.__module__) is not Origin.TOOLKIT:
            values |= {
                name: value
                for name, value in vars(owner).items()
                if name[0] != "_"
                and not (callable(value) or hasattr(type(value), "__get__") or name in _CLASS_SETTINGS)
            }
            slots = (name for name, value in vars(owner).items() if isinstance(value, MemberDescriptorType))
            values |= {name: getattr(actor, name, None) for name in slots}
    values |= getattr(actor, "__dict__", {})
    kept = (
        (name, value)
        for name, value in values.items()
        if "__" not in name and name not in _RUNTIME_FIELDS and not _is_namesake(name, value)
    )
    return {
        name.lstrip("_"): shown(value, mask=mask.under_field(type(actor), name))
        for name, value in islice(kept, MOST_FIELDS)
    }


def _is_namesake(name: str, value: object) -> bool:
    """The address of the board in a field named `board` says nothing."""
    return isinstance(value, Address) and value.name == name.lstrip("_")
