"""Every name of pytest's that we use and that it does not publish.

pytest offers no public way to run a test twice, or to set up some of its fixtures alone, so this uses the same few
private names as the plugins that rerun flaky tests. It imports nothing of pytest's until it is called.
"""

import ast
import importlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from operator import attrgetter
from typing import Any

from .unsupported import unsupported

_IN_MODULES = (
    "assertion.rewrite.rewrite_asserts",
    "capture.CaptureManager.item_capture",
    "capture.CaptureManager.suspend",
    "fixtures.FixtureDef.finish",
    "runner.check_interactive_exception",
    "skipping.evaluate_skip_marks",
    "skipping.xfailed_key",
)
_ON_A_TEST = (
    "_fixtureinfo.name2fixturedefs",
    "_initrequest",
    "_report_sections",
    "_request",
    "session._setupstate.setup",
    "session._setupstate.stack",
    "session._setupstate.teardown_exact",
)


def check(item: Any) -> None:
    """Raises `BadInput` if this pytest lacks any of them. The other functions count on that."""
    for name in _IN_MODULES:
        _in_module(name)
    for name in _ON_A_TEST:
        _find(item, name)


def _in_module(name: str) -> Any:
    return _find(importlib.import_module("_pytest"), name)  # pytest itself has imported each module


def _find(owner: object, name: str) -> Any:
    try:
        return attrgetter(name)(owner)
    except AttributeError:
        raise unsupported("pytest", name, "pytest==9.2.0") from None


def rewrite_asserts(tree: ast.Module, source: bytes, file: str, config: object) -> None:
    _in_module("assertion.rewrite.rewrite_asserts")(tree, source, file, config)


def captured(item: Any, when: str) -> AbstractContextManager[object]:
    capture = item.config.pluginmanager.get_plugin("capturemanager")
    return nullcontext() if capture is None else capture.item_capture(when, item)


def stop_capturing(config: Any) -> None:
    if (capture := config.pluginmanager.get_plugin("capturemanager")) is not None:
        capture.suspend(in_=True)


def renewer(item: Any) -> Callable[[], None]:
    """A function that makes the test as it is now, ready to be run again."""
    sections = len(item._report_sections)
    properties = len(item.user_properties)

    def renew() -> None:
        item._initrequest()
        del item._report_sections[sections:]
        del item.user_properties[properties:]
        if item.cls is not None:  # a new instance, as each test has
            vars(item).pop("_instance", None)
            item._obj = None

    return renew


def let_go_of_fixtures(item: Any) -> None:
    item._request = False
    item.funcargs = None


def is_marked_to_skip(item: Any) -> bool:
    return _in_module("skipping.evaluate_skip_marks")(item) is not None


def is_strict_xfail(item: Any) -> bool:
    xfail = item.stash.get(_in_module("skipping.xfailed_key"), None)
    return xfail is not None and bool(xfail.strict)


def is_worth_a_debugger(call: Any, report: Any) -> bool:
    return bool(_in_module("runner.check_interactive_exception")(call, report))


def definitions_of(item: Any, fixture: str) -> Sequence[Any]:
    """The one that the test gets is last."""
    definitions: Sequence[Any] = item._fixtureinfo.name2fixturedefs.get(fixture, ())
    return definitions


def is_autouse(definition: Any) -> bool:
    return bool(getattr(definition, "_autouse", False))


def is_set_up(definition: Any) -> bool:
    return definition.cached_result is not None


def tear_down_fixture(definition: Any, request: Any) -> None:
    definition.finish(request)


def set_up_fixtures(item: Any, names: Sequence[str]) -> None:
    """With the test's class, module and package, but without the test."""
    state = item.session._setupstate
    state.setup(item.parent)
    state.stack[item] = [], None  # only a test that is being set up may ask for a fixture
    try:
        for name in names:
            item._request.getfixturevalue(name)
    finally:
        state.teardown_exact(item.parent)


def tear_down_for(item: Any, next_item: Any) -> None:
    """Whatever the next test does not need."""
    item.session._setupstate.teardown_exact(next_item)
