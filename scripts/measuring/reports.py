"""The section on the HTML report."""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from browser import CHROMIUM, chromium

from .figures import Row, stress, timed


def report(runs: int) -> Iterator[Row]:
    if CHROMIUM is None:
        print("The section report is left out: it needs chromium on PATH.", file=sys.stderr)
        return
    deliveries = stress(500, 50, 5, "--virtual", "--trace", "long.jsonl")["messages"]["sent"]
    if deliveries < 100_000:
        sys.exit(f"The report's trace has only {deliveries:,} deliveries.")
    words = ["trace", "export", "long.jsonl", "--to", "html", "--output", "long.html"]
    export = partial(subprocess.run, [sys.executable, "-m", "frenzy_actors", *words], check=True)
    yield Row("Writing a report of 100,000 deliveries, s", [timed(export) for _ in range(runs)])
    opening, searching = [], []
    with chromium() as browser:
        for _ in range(runs):
            with browser.new_page() as page:
                began = time.perf_counter()
                page.goto(Path("long.html").resolve().as_uri())
                page.locator(".row[aria-selected=true]").wait_for()
                opening.append(time.perf_counter() - began)
                searching.append(timed(partial(page.fill, "#search", "ate")))
    yield Row("Opening it in Chromium, to its first step, s", opening, at_most=3)
    yield Row("Its first search, s", searching)
