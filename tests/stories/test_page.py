"""The report and the picture in real browsers."""

from itertools import combinations
from pathlib import Path

import pytest

from frenzy_actors.trace.reader import Trace
from scripts.browser import CHROMIUM, FIREFOX, chromium, firefox
from tests.commands import SAMPLES

from .programs import MARKUP

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright, of the dev extra").expect
expect.set_options(timeout=30_000)

BROWSERS = [
    pytest.param(chromium, marks=pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on PATH")),
    pytest.param(firefox, marks=[pytest.mark.slow, pytest.mark.skipif(FIREFOX is None, reason="needs firefox-esr")]),
]
STORY = SAMPLES / "plain" / "version-1-story.jsonl"
_traces = {}


# For this file only, since Playwright's event loop must not outlive it on a thread that other tests use.
@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    with request.param() as launched:
        yield launched


@pytest.fixture
def opened(frenzy, browser):
    """Opens a trace's report. No page may raise an error, or ask for anything but its own file."""
    trouble = []

    def open_report(trace="f.jsonl", link="", width=1366, scheme="light", to="html"):
        assert frenzy("trace", "export", trace, "--to", to, "--output", f"r.{to}").status == 0
        address = Path(f"r.{to}").resolve().as_uri()
        page = browser.new_page(viewport={"width": width, "height": 768}, color_scheme=scheme, offline=True)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: request.url.startswith((address, "data:")) or trouble.append(request.url))
        page.goto(address + link)
        return page

    yield open_report
    for context in browser.contexts:
        context.close()
    assert trouble == []


@pytest.fixture
def failure(failure):
    """Each program is searched once, however many tests and browsers open its report."""

    def search(*words):
        if words not in _traces:
            failure(*words)
            _traces[words] = Path("f.jsonl").read_bytes()
        Path("f.jsonl").write_bytes(_traces[words])

    return search


@pytest.fixture
def game(frenzy):
    """Forty-five enemies, of which some are eaten."""
    frenzy("stress", "--virtual", "--enemies", 45, "--seconds", 1, "--seed", 1, "--trace", "g.jsonl")
    return "g.jsonl"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def story_in(path):
    list(trace := Trace(Path(path)))
    return trace.story()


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
def test_it_fits_a_phone_and_says_in_words_what_colour_says(failure, opened):
    failure("buried", "--no-watch")
    page = opened(width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for key, tag in [("r", "too late"), ("r", "first"), ("f", "fails")]:
        press(page, key)
        expect(selected(page).get_by_text(tag, exact=True)).to_be_in_viewport()


@pytest.mark.slow
def test_on_a_phone_a_dropped_message_reads_as_one(opened, game):
    page = opened(game, width=390)
    page.fill("#search", "dropped")
    for word in ("misses", "dropped"):
        expect(selected(page).get_by_text(word, exact=True)).to_be_in_viewport()
    press(page, "Escape", "Home", "End")
    expect(selected(page)).to_be_in_viewport(ratio=0.9)


def test_the_theme_is_the_readers_and_outlasts_a_reload(opened, browser):
    def is_dark():
        return page.evaluate("Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])") < 60

    page = opened(STORY, scheme="dark")
    was_dark = is_dark()
    assert was_dark or browser.browser_type.name == "firefox"  # which Playwright cannot give a scheme
    press(page, "t")
    assert is_dark() != was_dark
    page.reload()
    assert is_dark() != was_dark


@pytest.mark.parametrize(
    ("name", "shown", "rest"),
    [("five_diners", 5, []), pytest.param("fifteen_diners", 12, ["3 more"], marks=pytest.mark.slow)],
)
def test_a_deadlock_is_a_ring_of_all_its_waiters_up_to_a_dozen(failure, opened, name, shown, rest):
    failure(name)
    page = opened()
    names = page.locator(".ring .stop").all_text_contents()
    seats = [int(each.removeprefix("teller-")) for each in names]
    count = 15 if rest else 5
    assert seats == [(seats[0] + place - 1) % count + 1 for place in range(shown)]
    expect(page.locator(".ring .rest")).to_have_text(rest)
    expect(page.locator(".ring .arc")).to_have_count(shown + len(rest))
    expect(page.locator(".card.failing .deed")).to_contain_text([*(f"{each} waits for" for each in names), *rest])
    page.fill("#search", "stuck")
    expect(page.locator("#count")).to_contain_text(f"of {count} found")


@pytest.mark.slow
def test_a_livelock_is_a_loop_with_its_source_and_values(frenzy, opened):
    frenzy("explore", "examples.leader_election:trusting", "--strategy", "states", "--seed", 7, "--output", "f.jsonl")
    page = opened()
    first, last = (int(word) for word in page.locator("h1").inner_text().split() if word.isdigit())
    numbers = [str(n) for n in range(first, last + 1)]
    assert [each.split()[0] for each in page.locator(".ring .stop").all_text_contents()] == numbers
    expect(page.locator("#step .values")).to_contain_text("leader")
    expect(page.locator("#step .marked").last).to_contain_text("self.send")
    press(page, "End")
    expect(page.locator(".row", has_text="repeats").locator(".id")).to_have_text(numbers)
    arrow, top, bottom = (page.locator(each).bounding_box() for each in (".loop", f"#row-{first}", f"#row-{last}"))
    assert top["y"] - 2 < arrow["y"] < top["y"] + top["height"]
    assert bottom["y"] < arrow["y"] + arrow["height"] < bottom["y"] + bottom["height"] + 2


@pytest.mark.slow
def test_a_long_run_keeps_its_lost_write_and_its_end_and_marks_the_gap(failure, opened):
    failure("early_loss")
    page = opened()
    expect(page.locator(".row", has_text="is lost")).to_have_count(1)
    press(page, "f")
    expect(page.locator("#step .marked")).to_contain_text("assert account.balance == 120")
    page.fill("#search", "left out")
    left_out = int(selected(page).inner_text().split()[0])
    expect(page.locator("#facts")).to_contain_text(f"({left_out} left out)")
    ids = page.locator(".row").evaluate_all("rows => rows.map((row) => row.dataset.step)")
    gap = next(place for place, each in enumerate(ids) if each.startswith("g"))
    assert int(ids[gap + 1][1:]) - int(ids[gap - 1][1:]) == left_out + 1


@pytest.mark.slow
def test_the_filter_keeps_what_trace_show_does_and_a_number_is_matched_whole(frenzy, opened, game):
    def shown(actor):
        return frenzy("trace", "show", game, "--actor", actor).out.splitlines()[1:]

    lines = list(Trace(Path(game)))
    events = {event["event"]: event for line in lines for event in line.events}
    meal, label = events["ate"], events["spawned"]["label"]
    page = opened(game)
    for actor in (label, meal["victim"]):
        page.fill("#only", actor)
        expect(page.locator("#count")).to_contain_text(f"of {len(shown(actor)):,}")
    page.fill("#search", "spawned")
    expect(page.locator("#step .events")).to_contain_text("spawned(")
    page.fill("#search", "victim=")
    expect(page.locator("#step .events")).to_contain_text(f"victim={meal['victim']}")
    page.fill("#only", "")
    page.fill("#search", "enemy-4")
    assert shown("enemy-40")
    expect(page.locator("#count")).to_contain_text(f"of {len(shown('enemy-4'))} found")


def test_the_search_finds_the_lines_that_ran_and_enter_goes_round_them(failure, opened):
    failure("lost_update", "--no-watch")
    page = opened()
    count = page.locator("#count")
    page.fill("#search", "with account.lock:")
    expect(count).to_contain_text("of 8 found")
    place = page.locator("#step figcaption").inner_text().split(",")[0].rpartition("/")[2]
    page.fill("#search", f"{place} takes")
    expect(count).to_contain_text("of 2 found")
    was = selected(page).get_attribute("id")
    press(page, "Enter")
    expect(selected(page)).not_to_have_id(was)
    press(page, "Shift+Enter")
    expect(selected(page)).to_have_id(was)
    expect(page.locator("#search")).to_be_focused()
    page.fill("#search", "seen + 10")
    expect(count).to_contain_text("found in values or nearby lines")


def test_the_search_finds_where_a_value_came_to_be_and_not_each_step_that_holds_it(failure, opened):
    failure("lost_update", "--no-watch")
    holding = [told for told in story_in("f.jsonl").steps if told.values.get("account.balance") == "110"]
    page = opened()
    page.fill("#search", "110")
    threads = len({told.thread for told in holding})
    assert threads < len(holding)
    expect(page.locator("#count")).to_contain_text(f"of {threads} found")


@pytest.mark.slow
def test_back_undoes_each_jump_and_a_link_to_no_step_says_so(opened):
    page = opened(STORY)
    visited = [selected(page).get_attribute("id")]
    for jump in (lambda: page.click("#to-failure"), lambda: press(page, "k"), lambda: press(page, "c")):
        jump()
        expect(selected(page)).not_to_have_id(visited[-1])
        visited.append(selected(page).get_attribute("id"))
    for row in (visited[2], visited[0]):  # K only went on from the failure
        page.evaluate("history.back()")
        expect(selected(page)).to_have_id(row)
    page.evaluate("location.hash = 's999'")
    expect(page.get_by_role("alert")).to_contain_text("step s999, which is not in this report")
    page.reload()
    expect(page.get_by_role("alert")).to_be_in_viewport()
    press(page, "j")
    expect(page.locator("#notice")).to_be_hidden()


def test_the_header_has_the_users_seed_and_counts_the_steps_as_they_are_numbered(failure, opened):
    failure("two_forks", "--seed", 7)
    page = opened()
    ids = [each for each in page.locator(".row .id").all_inner_texts() if each != "end"]
    assert ids == [f"s{n}" for n in range(1, len(ids) + 1)]
    expect(page.locator("#facts li")).to_contain_text(["seed 7", f"{len(ids)} steps"])
    assert page.locator("#facts li").first.inner_text() == "seed 7"
    press(page, "Home")
    expect(page.locator("#step")).to_contain_text(f"this is s{story_in('f.jsonl').steps[0].step}.")


def test_enter_on_a_lanes_name_keeps_the_focus_there(opened):
    page = opened(SAMPLES / "release-0.2.0" / "stress.jsonl.gz")
    head = page.locator("#heads").get_by_role("button", name="spawner")
    head.focus()
    for pressed in ("true", "false"):
        press(page, "Enter")
        expect(head).to_have_attribute("aria-pressed", pressed)
        expect(head).to_be_focused()


@pytest.mark.parametrize("name", ["wide_words", pytest.param("fifteen_diners", marks=pytest.mark.slow)])
def test_no_text_of_the_picture_leaves_it_or_lies_over_another(failure, opened, name):
    failure(name)
    page = opened(to="svg")
    # A line's box is taller than its letters, so a quarter is taken off above and below.
    boxes = page.evaluate("""[...document.querySelectorAll("text")].map((text) => {
        const { left, right, top, bottom, height } = text.getBoundingClientRect();
        return [text.textContent, left, right, top + height / 4, bottom - height / 4];
    })""")
    assert len(boxes) > 20
    assert [text for text, left, right, *_ in boxes if left < 0 or right > 1280] == []
    assert [
        (a[0], b[0]) for a, b in combinations(boxes, 2) if a[1] < b[2] and b[1] < a[2] and a[3] < b[4] and b[3] < a[4]
    ] == []
