"""pytest loads this by its entry point. It adds a marker and some options, and does no more unless one is used."""

from typing import Any

import pytest

_SEARCHER = "frenzy-searcher"


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("frenzy", "searching the schedules of pykka programs").addoption
    add("--frenzy-runs", type=int, metavar="N", help="run every test on N schedules; an actor's crash is no failure")
    add("--frenzy-seed", type=int, default=0, metavar="S", help="draw other schedules (default 0)")
    add("--frenzy-replay", metavar="FILE", help="run the one test and schedule that a failure recorded")


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Before any of the user's code is imported, so that the names and locks which it binds are ours."""
    _start_if_asked(early_config, early_config.known_args_namespace)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "frenzy(runs=200, **options): run the test on many schedules, with frenzy_actors.explore's options"
    )
    _start_if_asked(config, config.option)


def pytest_itemcollected(item: pytest.Item) -> None:
    if item.get_closest_marker("frenzy") is not None:
        _start(item.config)


def _start_if_asked(config: pytest.Config, options: Any) -> None:
    if options.frenzy_runs is not None and options.frenzy_runs < 1:
        raise pytest.UsageError(f"--frenzy-runs must be 1 or more, not {options.frenzy_runs}")
    if options.frenzy_runs or options.frenzy_replay:
        _start(config).patch_until_the_end()


def _start(config: pytest.Config) -> Any:
    if not config.pluginmanager.has_plugin(_SEARCHER):
        from .pytest_support.searcher import Searcher

        config.pluginmanager.register(Searcher(config), _SEARCHER)
    return config.pluginmanager.get_plugin(_SEARCHER)
