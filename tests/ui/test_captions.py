"""What a screen says is true at the moment that it says it."""

import pytest

from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.frenzy.stress import Swarm
from frenzy_actors.ui.canvas import Canvas
from tests.driving import Table

from .conftest import press, viewing


@pytest.fixture
def words_of(monkeypatch):
    """Draws a view, and returns its captions and paragraphs."""
    written = []

    def noting(method):
        return lambda canvas, text, *rest, **named: written.append(text) or method(canvas, text, *rest, **named)

    for name in ("text", "paragraph"):
        monkeypatch.setattr(Canvas, name, noting(getattr(Canvas, name)))

    def words(view, snapshot):
        written.clear()
        view.draw(snapshot, snapshot.at, None)
        return "\n".join(written)

    return words


def test_the_stress_window_does_not_claim_a_thread_for_each_enemy_of_the_pool(desk, words_of):
    table = Table(game := Swarm(Options(20, swarm=5)))
    with viewing(desk, game) as view:
        assert "thread" not in words_of(view, table.snapshot)
        press(view.controls, "h")
        words = words_of(view, table.snapshot)
    assert ("--pool" in words, "How to play" in words) == (True, False)
