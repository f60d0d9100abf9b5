"""What a run's threads write to state that outlasts it is put back, so that every run starts as the first did."""

import importlib
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from frenzy_actors import explore, replay

OPENING = """
import functools, itertools, os, threading

def main():
    got = []
    threads = [threading.Thread(target=lambda: got.append(get())) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert got[0] is got[1]
"""
SINGLETONS = {
    "global": """
        one = None
        def get():
            global one
            if one is None:
                one = object()
            return one
    """,
    "class attribute": """
        class Pool:
            pass
        def get():
            if not hasattr(Pool, "one"):
                Pool.one = object()
            return Pool.one
    """,
    "table": """
        class Registry:
            __slots__ = ("table",)
        registry = Registry()
        registry.table = {}
        def get():
            if "one" not in registry.table:
                registry.table["one"] = object()
            return registry.table["one"]
    """,
    "closure": """
        def once(make):
            made = None
            def get():
                nonlocal made
                if made is None:
                    made = make()
                return made
            return get
        get = once(object)
    """,
    "cache": """
        @functools.cache
        def get():
            return object()
    """,
}


@pytest.fixture
def load(monkeypatch):
    def load(source):
        Path("lazy_one.py").write_text(OPENING + dedent(source))
        monkeypatch.syspath_prepend(Path.cwd())
        return importlib.import_module("lazy_one")

    yield load
    sys.modules.pop("lazy_one", None)


@pytest.mark.parametrize("strategy", ["mixed", "exhaustive"])
@pytest.mark.parametrize("kind", SINGLETONS)
def test_a_lazy_singleton_is_found_and_replays(load, kind, strategy):
    program = load(SINGLETONS[kind])
    found = explore(program.main, strategy=strategy, runs=100, trace="one.jsonl")
    assert found.failure is not None, found.verdict
    assert "not deterministic" not in found.verdict
    assert not replay(program.main, "one.jsonl").ok


def test_a_singleton_under_a_lock_is_proved_and_the_programs_own_notes_are_kept(load):
    program = load("""
        lock, one, made = threading.Lock(), None, []
        def get():
            global one
            with lock:
                if one is None:
                    one = object()
                    made.append(1)
                return one
    """)
    found = explore(program.main, strategy="exhaustive")
    assert found.complete
    assert len(program.made) >= found.runs > 1


def test_state_is_left_alone_if_the_program_cannot_start_afresh(load):
    program = load("""
        lock, one = threading.Lock(), None
        def get():
            global one
            with lock:
                if one is None:
                    os.mkdir("only-once")
                    one = object()
                return one
    """)
    found = explore(program.main, strategy="exhaustive")
    assert (found.failure, found.complete) == (None, False)
    assert "does not work if that is put back" in found.verdict


def test_state_that_cannot_be_put_back_withholds_the_proof(load):
    program = load("""
        numbers = itertools.count()
        def get():
            next(numbers)
    """)
    found = explore(program.main, strategy="exhaustive")
    assert (found.failure, found.complete) == (None, False)
    assert "cannot be put back" in found.verdict
