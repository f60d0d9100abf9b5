"""pytest loads this by its entry point. It adds markers and options, and does no more unless one is used.

Every suite in the environment imports this file, so it must load in any pytest from 6.2 on.
"""

from __future__ import annotations

from typing import Any

import pytest

SEARCHER = "frenzy-searcher"
OLDEST_PYTEST = (8, 2)

_VERSION: tuple[Any, ...] = getattr(pytest, "version_tuple", (6, 2))[:2]
#: Each is both a flag and an ini option: its name, its type, its placeholder and its help.
OPTIONS: list[tuple[str, type, str, str]] = [
    ("runs", int, "N", "run every test that starts a thread on N schedules"),
    ("seed", int, "S", "draw other schedules (default 0)"),
    ("strategy", str, "NAME", "mixed (the default), random, pct or exhaustive"),
    ("max_delay", float, "S", "let a timeout beat work that is ready by up to S seconds (default 0)"),
    ("watch", list, "PACKAGE", "also watch the shared state of this installed package; may be repeated"),
    ("no_watch", bool, "", "watch no shared state, not even in your own code"),
    ("no_crashes", bool, "", "fail a test with no marker even for a crash that comes in every order"),
    ("seconds", float, "S", "end each test's search after S seconds, shrinking included"),
    ("keep_values", bool, "", "write every value to traces and reports, though it may be a secret"),
    ("report", str, "FOLDER", "write a trace and an HTML report of each failure there"),
]


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("frenzy", "searching the schedules of threads and pykka actors").addoption
    ini_types: dict[type, Any] = {list: "args", bool: "bool"}
    if _VERSION >= (8, 4):
        ini_types |= {int: "int", float: "float"}
    for name, kind, placeholder, purpose in OPTIONS:
        flag = f"--frenzy-{name.replace('_', '-')}"
        if kind is bool:
            add(flag, action="store_true", default=None, help=purpose)
        elif kind is list:
            add(flag, action="append", metavar=placeholder, help=purpose)
        else:
            add(flag, type=kind, metavar=placeholder, help=purpose)
        parser.addini(f"frenzy_{name}", f"as {flag}", type=ini_types.get(kind), default=None)
    add("--frenzy-replay", metavar="FILE", help="run the one test and schedule that a failure recorded")


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Before any of the user's code is imported, so that the names and locks which it binds are ours."""
    if _VERSION >= OLDEST_PYTEST:  # an older one gives a warning of its own with an error that comes this early
        if early_config.known_args_namespace.frenzy_replay:
            from .pytest_support.hash_seeds import take_hash_seed_of_trace

            take_hash_seed_of_trace(early_config)
        _start_if_asked(early_config, early_config.known_args_namespace)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "frenzy(runs=200, **options): run the test on many schedules, with frenzy_actors.explore's options"
    )
    config.addinivalue_line("markers", "no_frenzy: run the test once, as usual, whatever --frenzy-runs says")
    _start_if_asked(config, config.option)


def pytest_collection_finish(session: pytest.Session) -> None:
    if any(item.get_closest_marker("frenzy") is not None for item in session.items):
        _start(session.config)


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """From the reports alone, since under xdist this process has neither collected nor run a test."""
    reports = [each for group in terminalreporter.stats.values() for each in group if hasattr(each, "frenzy")]
    if reports:
        from .pytest_support.summary import write_summary

        write_summary(terminalreporter, reports)


def _option(config: pytest.Config, flags: Any, name: str, kind: type) -> Any:
    """A flag's value, or else the ini option's, or else None."""
    if (value := getattr(flags, f"frenzy_{name}")) is not None:
        return value
    try:
        value = config.getini(f"frenzy_{name}")
        return None if value in (None, "", []) else kind(value)
    except (TypeError, ValueError, pytest.UsageError) as error:
        raise pytest.UsageError(f"the ini option frenzy_{name} is wrong: {error}") from None


def _start_if_asked(config: pytest.Config, flags: Any) -> None:
    if _option(config, flags, "runs", int) is not None or flags.frenzy_replay:
        _start(config, flags).patch_until_the_end()


def _start(config: pytest.Config, flags: Any = None) -> Any:
    if _VERSION < OLDEST_PYTEST:
        raise pytest.UsageError(
            f"Frenzy Actors needs pytest {OLDEST_PYTEST[0]}.{OLDEST_PYTEST[1]} or later to search a test, and this is "
            f"{pytest.__version__}. Upgrade pytest, or leave out the frenzy marker and options."
        )
    from .pytest_support.searcher import Searcher

    if not config.pluginmanager.has_plugin(SEARCHER):
        config.pluginmanager.register(Searcher(config), SEARCHER)
    searcher: Any = config.pluginmanager.get_plugin(SEARCHER)
    searcher.configure({name: _option(config, flags or config.option, name, kind) for name, kind, _, _ in OPTIONS})
    return searcher
