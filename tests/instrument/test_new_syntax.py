"""Syntax that older Pythons cannot parse is kept in strings."""

import importlib
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from frenzy_actors import explore

pytestmark = pytest.mark.skipif(sys.version_info < (3, 15), reason="new in Python 3.15")


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(source):
        Path("novel.py").write_text("from tests.threads.ordinary import in_threads\n" + dedent(source))
        return importlib.import_module("novel")

    monkeypatch.syspath_prepend(tmp_path)
    yield load
    sys.modules.pop("novel", None)


@pytest.mark.parametrize(
    "reading",
    [
        "{**each for each in [shared]}",
        "[*each for each in [shared]]",
        "{*each for each in [shared]}",
        "[*(*each for each in [shared])]",
        "frozendict(shared)",
    ],
)
def test_unpacking_a_container_is_a_read_that_can_race(load, reading):
    module = load(f"""
        def main(racing):
            shared = {{1: 2}}
            def look():
                assert len({reading}) == 1
            in_threads(look, lambda: racing and shared.update(more=3))
    """)
    assert explore(lambda: module.main(False), strategy="exhaustive").complete
    assert "AssertionError" in explore(lambda: module.main(True), strategy="exhaustive").failure.story


def test_a_lazy_import_is_done_at_its_first_use_of_any_kind(load):
    module = load("""
        lazy import colorsys
        lazy from string import digits
        lazy import no_such_module

        def main():
            global digits
            digits += "!"
            assert digits.startswith("0123456789!")
            assert t"{colorsys.ONE_THIRD:.2f}".values == (1 / 3,)
    """)
    assert explore(module.main, runs=2).failure is None


def test_the_search_by_states_takes_a_handler_that_uses_a_lazy_import_and_a_frozen_table(load):
    module = load("""
        from tests.actors.states.small import Actor, raced
        lazy import colorsys
        PRICES = frozendict(tea=2)

        class Till(Actor):
            total: float = 0

            def receive(self, message):
                self.total += PRICES[message.value] * colorsys.ONE_THIRD

        system = raced(Till, "tea", "tea")
    """)
    assert explore(module.system, strategy="states").complete
