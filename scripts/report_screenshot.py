"""The HTML report's picture, for screenshots.py."""

from pathlib import Path

from browser import chromium

from frenzy_actors.core.options import Options
from frenzy_actors.search.search import search
from frenzy_actors.threads import ThreadEngine, ThreadProgram, load_target
from frenzy_actors.trace.report import write_report


def draw_report(scratch: Path, picture: Path) -> None:
    """The hang in docs/first-race.md."""
    program, trace, page = load_target("examples/jukebox.py:test_volume"), scratch / "hang.jsonl", scratch / "hang.html"
    assert isinstance(program, ThreadProgram)
    search(ThreadEngine(program), Options(), trace=trace)
    write_report(trace, page)
    with chromium() as browser, browser.new_page(viewport={"width": 1280, "height": 870}) as opened:
        opened.goto(page.as_uri())
        opened.screenshot(path=picture)
