"""The report and the slide as files. test_page.py opens the report in a browser."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from frenzy_actors.trace.reader import Trace
from frenzy_actors.trace.report import chart
from frenzy_actors.trace.report.svg import Font
from tests.commands import SAMPLES, lines_of

from .conftest import PROGRAMS
from .programs import MARKUP

OLD = SAMPLES / "release-0.2.0"
EVERY_TRACE = sorted(SAMPLES.rglob("*.jsonl*"))


def data_of(ran):
    assert ran.status == 0, ran.err
    return json.loads(re.search(r'type="application/json">(.*?)</script>', ran.out)[1])


def source_lines(data):
    return ["".join(text for _, text in line).strip() for source in data["sources"] for line in source["lines"]]


def texts_of(ran):
    return [each.text for each in ElementTree.fromstring(ran.out).iter("{http://www.w3.org/2000/svg}text")]


def rewrite(change):
    lines = lines_of("f.jsonl")
    change(lines[-1])
    Path("f.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


@pytest.mark.parametrize("path", EVERY_TRACE, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_every_stored_trace_has_a_report_with_a_row_for_each_delivery(frenzy, path, monkeypatch):
    monkeypatch.setattr("frenzy_actors.debugger.narrating.MOST_STEPS", 20)
    data, trace = data_of(frenzy("trace", "export", path, "--to", "html")), Trace(path)
    assert [row[0] for row in data["rows"] if row[0].isdigit()] == [str(line.n) for line in trace]
    assert data["failed"] == bool(trace.end["violations"] or trace.end["failure"])
    assert data["rows"]


def test_all_three_pictures_show_the_broken_law_whatever_is_selected(frenzy):
    export = ("trace", "export", OLD / "system-searched.jsonl", "--actor", "nobody", "--to")
    law = "The law 'order' is broken: 1 came after 2 (delivery 6)"
    assert data_of(frenzy(*export, "html"))["headline"] == law
    assert law in texts_of(frenzy(*export, "svg"))
    assert "is broken#58; 1 came after 2" in frenzy(*export, "mermaid").out


@pytest.mark.parametrize(
    ("trace", "target", "line"),
    [("plain-deadlock.jsonl", "takes_two_locks", "with first, second:"), ("system.jsonl", "shop", "def receive(")],
)
def test_an_old_trace_gets_its_source_from_the_program_that_is_named(frenzy, trace, target, line):
    export = ("trace", "export", OLD / trace, "--to", "html")
    assert data_of(frenzy(*export))["sources"] == []
    data = data_of(frenzy(*export, "--system", f"{OLD / 'programs.py'}:{target}"))
    assert any(each.startswith(line) for each in source_lines(data))


def test_a_run_on_real_threads_gets_its_source_too(frenzy):
    target = f"{PROGRAMS}:buried"
    frenzy("run", target, "--trace", "r.jsonl")
    assert "core.count().get()" in source_lines(
        data_of(frenzy("trace", "export", "r.jsonl", "--to", "html", "--system", target))
    )


def test_a_report_reads_no_file_that_the_trace_names(failure, frenzy):
    failure("two_forks")
    Path("private.py").write_text("hidden = 'not for a report'\n" * 99)

    def point_at_it(last):
        for source in last["story"]["sources"]:
            source.update(file=str(Path("private.py").resolve()), lines=[])
        for told in last["story"]["steps"]:
            told["site"] = "private.py:1"

    rewrite(point_at_it)
    for kind in ("html", "svg"):
        ran = frenzy("trace", "export", "f.jsonl", "--to", kind)
        assert (ran.status, "not for a report" in ran.out) == (0, False)


def test_a_damaged_story_is_refused(failure, frenzy):
    failure("two_forks")
    rewrite(lambda last: last["story"].update(steps=[{"thread": 3}]))
    frenzy("trace", "export", "f.jsonl", "--to", "html").refused("f.jsonl, line 2", "story")


def test_the_slide_has_the_race_with_its_lines_and_keeps_text_as_text(failure, frenzy):
    failure("buried", "--no-watch")
    texts = texts_of(frenzy("trace", "export", "f.jsonl", "--to", "svg"))
    assert {"FIRST", "TOO LATE", "main asks Library close()"} <= set(texts)
    assert any(text.endswith(": library.close()") for text in texts)
    failure("always_fails")
    assert MARKUP in " ".join(texts_of(frenzy("trace", "export", "f.jsonl", "--to", "svg")))


def test_past_its_limit_it_says_how_to_filter(frenzy, monkeypatch):
    monkeypatch.setattr(chart, "MOST_DELIVERIES", 3)
    export = ("trace", "export", OLD / "system-searched.jsonl", "--to", "html")
    frenzy(*export).refused("at most 3 deliveries", "--since")
    assert [row[0] for row in data_of(frenzy(*export, "--actor", "till"))["rows"]] == ["4", "6"]


def test_explore_writes_a_report_for_a_failure_and_over_nothing_but_a_report(failure, frenzy):
    for _ in range(2):
        failure("two_forks", "--report", "r.html")
        assert "forks[1]" in Path("r.html").read_text(encoding="utf-8")
    Path("mine.html").write_text("<!doctype html>\n<p>mine")
    frenzy("explore", f"{PROGRAMS}:two_forks", "--report", "mine.html").refused("is not a report")
    frenzy("trace", "export", "f.jsonl", "--to", "html", "--output", "mine.html").refused("will not be overwritten")
    frenzy("explore", f"{PROGRAMS}:two_forks", "--report", "x", "--output", "x").refused("a file each")
    passed = frenzy("explore", f"{PROGRAMS}:together", "--runs", 1, "--report", "none.html")
    assert (passed.status, "not written" in passed.err, Path("none.html").exists()) == (0, True, False)


def test_the_slide_names_every_waiter(failure, frenzy):
    failure("five_diners")
    texts = texts_of(frenzy("trace", "export", "f.jsonl", "--to", "svg"))
    assert "each of 5" in texts
    assert {text.split()[0] for text in texts if " waits for forks" in text} == {f"teller-{n}" for n in range(1, 6)}


def test_the_slide_shows_a_livelock_as_a_loop(frenzy):
    trace = SAMPLES / "release-0.3.0" / "livelock.jsonl"
    first, last = lines_of(trace)[-1]["end"]["loop"]
    texts = texts_of(frenzy("trace", "export", trace, "--to", "svg"))
    assert (texts.count("REPEATS"), "and again" in texts) == (last - first + 1, True)


def test_japanese_is_cut_and_wrapped_by_its_width():
    """Each of its letters is as wide as it is high. A browser with no font for it could not tell."""
    font = Font(10)
    assert [8 <= len(line) <= 10 for line in font.wrapped("残高" * 20, 100, 3)[:2]] == [True, True]
    assert len(font.fitted("残高" * 20, 100).removesuffix("...")) <= 9
    assert font.fitted_name("窓口係" * 9 + "-2", 100).endswith("-2")


def slices_of(frenzy, trace):
    events = json.loads(frenzy("trace", "export", trace, "--to", "perfetto").out)["traceEvents"]
    return [
        (each["cat"], each["name"]) for each in sorted(events, key=lambda each: each.get("ts", 0)) if each["ph"] == "X"
    ]


def test_perfetto_gets_the_failure_of_a_run_on_real_threads(frenzy):
    frenzy("run", f"{PROGRAMS}:always_fails", "--trace", "r.jsonl")
    assert slices_of(frenzy, "r.jsonl") == [("failure", f"main crashed: ValueError: {MARKUP}")]
    frenzy("run", f"{PROGRAMS}:together", "--trace", "r.jsonl")
    assert "The export is empty" in frenzy("trace", "export", "r.jsonl", "--to", "perfetto").err


def test_perfetto_gets_the_steps_beside_the_deliveries_and_then_the_waits(failure, frenzy):
    failure("message_then_forks")
    slices = slices_of(frenzy, "f.jsonl")
    names = [name.split(" (")[0] for _, name in slices]
    assert names.index("look_up") < names.index("takes forks[0]")
    assert [kind for kind, _ in slices[-3:]] == ["end", "end", "failure"]
