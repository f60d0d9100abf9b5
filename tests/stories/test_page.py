"""The report in a real browser."""

from pathlib import Path

import pytest

from scripts.browser import CHROMIUM, chromium
from tests.commands import SAMPLES

from .programs import MARKUP

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright, of the dev extra").expect
expect.set_options(timeout=30_000)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on PATH")


@pytest.fixture
def opened(frenzy):
    """Opens a trace's report. No page may raise an error, or ask for anything but its own file."""
    trouble = []

    def open_report(trace="f.jsonl", link="", width=1366, scheme="light"):
        assert frenzy("trace", "export", trace, "--to", "html", "--output", "r.html").status == 0
        address = Path("r.html").resolve().as_uri()
        page = browser.new_page(viewport={"width": width, "height": 768}, color_scheme=scheme, offline=True)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: request.url.startswith(address) or trouble.append(request.url))
        page.goto(address + link)
        return page

    # For each test, since Playwright's event loop must not outlive it on a thread that other tests use.
    with chromium() as browser:
        yield open_report
    assert trouble == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def selected(page):
    return page.locator(".row[aria-selected=true]")


def test_it_opens_on_the_failure_and_the_race_with_their_lines(failure, opened):
    failure("two_forks")
    page = opened()
    expect(page.locator("h1")).to_have_text("Deadlock: teller-1 -> teller-2 -> teller-1")
    lines = page.locator(".card.raced .marked")
    expect(lines).to_contain_text(["with left:", "with right:"])
    expect(lines.last).to_be_in_viewport()
    expect(page.locator("#heads button")).to_have_count(2)
    expect(page.locator("#wires .arrow.bad")).to_have_count(2)


@pytest.mark.slow
def test_the_keyboard_alone_steps_follows_searches_and_filters(failure, opened):
    failure("buried", "--no-watch")
    page = opened()
    step = page.locator("#step")
    expect(selected(page)).to_contain_text("asks Library close()")
    press(page, "r", "e")
    expect(step.locator(".deed")).to_have_text("Library gets look_up() from Core")
    expect(step.locator(".values")).to_contain_text("self.is_openFalse")
    press(page, "c")
    expect(step.locator(".marked")).to_contain_text("self._library.look_up()")
    press(page, "Home", "ArrowRight", "ArrowDown", "k")
    expect(page.locator("#count")).to_contain_text("2 of ")
    press(page, "/")
    page.keyboard.type("LookupError closed")
    press(page, "Enter")
    expect(page.locator("#count")).to_contain_text("1 found")
    expect(step.locator(".marked")).to_contain_text("raise LookupError")
    press(page, "Escape", "r", "e", "o")
    expect(page.locator("#only")).to_have_value("Library")
    expect(page.locator(".row")).to_have_count(4)
    press(page, "f")
    expect(step.locator(".marked")).to_contain_text("assert core.count()")
    press(page, "?")
    expect(page.locator("dialog")).to_be_visible()


@pytest.mark.slow
def test_the_address_links_to_a_step_however_far_down(opened):
    page = opened(SAMPLES / "release-0.2.0" / "cats-vs-mice.jsonl.gz", "#1000")
    expect(selected(page)).to_be_in_viewport()
    expect(page.locator("#step .label")).to_contain_text("Delivery 1000")
    assert page.locator(".row").count() < 40
    press(page, "j")
    assert page.evaluate("location.hash") == "#1001"
    page.locator("#row-998").click()
    expect(page.locator("#step .label")).to_contain_text("Delivery 998")


def test_a_users_text_stays_text(failure, opened):
    failure("always_fails")
    page = opened()
    expect(page.locator("h1")).to_have_text(f"main crashed: ValueError: {MARKUP}")
    expect(page.locator("#step .deed")).to_contain_text(MARKUP)
    assert (page.locator("img").count(), page.title().endswith(MARKUP)) == (0, True)


@pytest.mark.slow
def test_it_fits_a_phone_and_follows_the_readers_theme(failure, opened):
    failure("buried", "--no-watch")
    page = opened(width=360, scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    red = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"
    assert page.evaluate(red) < 60
    press(page, "t")
    assert page.evaluate(red) > 200
