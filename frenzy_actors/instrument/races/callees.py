"""What a call will run, for any callable."""

import functools
import types
import weakref
from typing import Any

from .containers import BOUND_BUILT_IN, METHODS, UNBOUND_BUILT_IN, VIEWS, effect_on_first_argument, is_native
from .foreign import Code, code_of, is_unseen
from .kinds import class_attribute, kind_of, module_of_class

C_FUNCTIONS = (*BOUND_BUILT_IN, *UNBOUND_BUILT_IN)


def needs_a_look(function: Any) -> bool:
    """False if no call of it can ever need an access of its own."""
    cls = type(function)
    if cls in (types.MethodType, staticmethod, classmethod):
        return needs_a_look(function.__func__)
    if cls is types.FunctionType:
        return code_of(function) is not Code.KNOWN or _is_borrowed(function)
    if is_c_code(function):
        return not is_unseen(module_of(function)) and not _makes_a_view(function) and not _only_stores(function)
    if issubclass(cls, type):
        return effect_on_first_argument(function) is not None or any(map(needs_a_look, makers_of(function)))
    if cls is functools.partial:
        return needs_a_look(function.func)
    call = class_attribute(cls, "__call__")
    if type(call) is types.FunctionType:
        return needs_a_look(call)
    if call is None or issubclass(cls, weakref.ref):
        return False
    return kind_of(function).is_native or not is_unseen(module_of_class(cls))


def _is_borrowed(function: types.FunctionType) -> bool:
    """A container's method that is written in Python is an access to the container, even while it is watched too."""
    return function.__name__ in METHODS and is_native(function)


def _makes_a_view(function: Any) -> bool:
    return function.__name__ in VIEWS and module_of(function) in ("builtins", "collections")


def _only_stores(function: Any) -> bool:
    """As `super().__init__()` mostly does."""
    owner = getattr(function, "__objclass__", None)
    return function.__name__ == "__init__" and (
        owner is object or (type(owner) is type and issubclass(owner, BaseException))
    )


def makers_of(cls: type) -> list[Any]:
    """What a call of a class runs, apart from what only stores its arguments."""
    makers = [class_attribute(type(cls), "__call__")] if type(cls) is not type else []
    makers = [each for each in makers if type(each) is types.FunctionType]
    for name in ("__new__", "__init__"):
        maker = class_attribute(cls, name)
        maker = maker.__func__ if type(maker) is staticmethod else maker
        if type(maker) is types.FunctionType:
            makers += [] if code_of(maker) is Code.GENERATED else [maker]
        elif not is_c_code(maker) or (name == "__new__" and _may_use_its_arguments(getattr(maker, "__self__", cls))):
            makers.append(maker)
    return makers


def _may_use_its_arguments(c_class: type) -> bool:
    return c_class is not object and not issubclass(c_class, BaseException)


def module_of(function: Any) -> str:
    """Of a C function or method, or of a C class."""
    if issubclass(type(function), type):
        return module_of_class(next(base for base in function.__mro__ if is_c_code(vars(base).get("__new__"))))
    if (owner := getattr(function, "__objclass__", None)) is not None:
        return module_of_class(owner)
    receiver = getattr(function, "__self__", None)
    if receiver is None or kind_of(receiver).is_module:
        return str(getattr(function, "__module__", None))
    cls = receiver if issubclass(type(receiver), type) else type(receiver)
    name = function.__name__
    return module_of_class(next((base for base in cls.__mro__ if is_c_code(vars(base).get(name))), cls))


def is_c_code(member: object) -> bool:
    return type(member) in (*C_FUNCTIONS, types.ClassMethodDescriptorType)
