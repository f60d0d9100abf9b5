"""A search leaves the collector and the import system as other tools have set them."""

import gc
import importlib
import sys
import weakref
from importlib.machinery import SourceFileLoader
from pathlib import Path

import pytest

from frenzy_actors import explore

from .test_using import PROGRAM


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Imports a program that loses an update."""
    monkeypatch.syspath_prepend(tmp_path)
    Path("lossy.py").write_text(PROGRAM)
    yield lambda: importlib.import_module("lossy")
    sys.modules.pop("lossy", None)


@pytest.fixture
def _unfrozen_afterward():
    yield
    gc.unfreeze()


class Ring:
    def __init__(self):
        self.next = self


@pytest.mark.usefixtures("_unfrozen_afterward")
def test_a_search_freezes_nothing_and_unfreezes_nothing():
    rings = [Ring()]
    gc.freeze()
    rings.append(Ring())
    references = [weakref.ref(each) for each in rings]
    explore(lambda: None, runs=1)
    rings.clear()
    gc.collect()
    assert [each() is not None for each in references] == [True, False]


@pytest.mark.usefixtures("_unfrozen_afterward")
def test_frozen_functions_are_watched_and_get_their_code_back_after_each_freeze(load):
    gc.freeze()
    explore(lambda: None, runs=1)
    module = load()
    code = module.Account.deposit.__code__
    gc.freeze()
    assert explore(module.main, strategy="exhaustive").failure.law == "crash"
    assert module.Account.deposit.__code__ is code


def test_another_tools_import_hook_is_called_during_a_search_and_stays(load, monkeypatch):
    loaded = []

    def get_code(loader, name):
        loaded.append(name)
        return super(SourceFileLoader, loader).get_code(name)

    monkeypatch.setattr(SourceFileLoader, "get_code", get_code)
    assert explore(lambda: load().main(), strategy="exhaustive").failure.law == "crash"
    assert "lossy" in loaded
    assert SourceFileLoader.get_code is get_code


def test_a_hook_that_is_put_over_ours_during_a_search_stays_and_works(load):
    def hook():
        below = SourceFileLoader.get_code
        SourceFileLoader.get_code = lambda loader, name: (loaded.append(name), below(loader, name))[1]

    loaded = []
    explore(lambda: "<lambda>" in SourceFileLoader.get_code.__name__ or hook(), runs=1)
    try:
        assert explore(lambda: load().main(), strategy="exhaustive").failure.law == "crash"
        assert loaded.count("lossy") == 1
    finally:
        del SourceFileLoader.get_code
