"""A teacher's own lessons, and the marking of a class."""

import csv
import shlex
import sys
from pathlib import Path

import pytest

from frenzy_actors.cli.lab_check import write_sheet
from frenzy_actors.lab.marking.checking import check
from frenzy_actors.lab.marking.classroom import report_names
from frenzy_actors.lab.marking.job import Job, Mark
from tests.commands import written
from tests.lab import thread_fixes
from tests.lab.fixes import RIGHT, program, receiving

FIXES = {"threads": thread_fixes.RIGHT["tip-jar"]["a lock"], "actors": RIGHT["sandwich"][0]}


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("kind", ["threads", pytest.param("actors", marks=pytest.mark.slow)])
def test_a_new_lesson_can_be_listed_started_failed_replayed_and_passed(kind, frenzy):
    course = ("--course", "my course")
    assert frenzy("lab", "new", "coat-check", "--output", "my course", "--kind", kind).status == 0
    first = frenzy("lab", "list", "--json", *course).json["puzzles"][0]
    assert (first["name"], first["kind"], first["par"]) == ("coat-check", kind, 4 if kind == "threads" else 3)
    frenzy("lab", *course, "start", "coat-check")
    failure = frenzy("lab", "check", "coat-check", "coat_check.py", "--json", *course).json["failure"]
    words = shlex.split(failure["command"])[1:-1]
    assert "matches the record" in frenzy(*words).out
    frenzy(*words[:-2]).refused("--course")
    written("coat_check.py", Path("coat_check.py").read_text() + FIXES[kind])
    assert frenzy("lab", "check", "coat-check", "coat_check.py", *course).status == 0


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('kind="threads"', 'kind="thread"', 'kind is "actors" or "threads"'),
        ("exercise =", "task =", "needs `exercise = Exercise(...)`"),
        ("puzzle =", "riddle =", "needs `puzzle = Puzzle(...)`"),
        ("import Jar", "import Mug", "Mug"),
        ("sum(taken) == given", "True", "no order breaks a law"),
        ("ann=[2]", "ann=2", "fails before the first move"),
    ],
)
def test_a_mistake_in_a_lesson_is_named(old, new, words, frenzy):
    frenzy("lab", "new", "mine")
    written("course/mine.py", Path("course/mine.py").read_text().replace(old, new))
    frenzy("lab", "list", "--course", "course").refused(words)


def test_new_overwrites_nothing_and_refuses_a_name_that_is_taken(frenzy):
    frenzy("lab", "new", "mine")
    written("course/mine.py", "my work")
    frenzy("lab", "new", "mine").refused("exists already")
    assert Path("course/mine.py").read_text() == "my work"
    frenzy("lab", "new", "sandwich").refused("another name")
    frenzy("lab", "new", "../up").refused("a lesson's name")
    frenzy("lab", "list", "--course", "nowhere").refused("no such folder")


@pytest.mark.slow
def test_a_class_is_marked_whatever_its_answers_do(frenzy):
    Path("in/bob").mkdir(parents=True)
    answers = {
        "in/ann é.py": RIGHT["sandwich"][0],
        "in/bob/answer.py": "",
        "in/exits.py": "\nimport os\nos._exit(0)\n",
        "in/hangs.py": receiving("Chef", "while True: pass"),
    }
    for name, fix in answers.items():
        written(name, program("sandwich", fix))
    Path("in/junk.py").write_bytes(b"\0\1\2<b>")
    ran = frenzy("lab", "check", "sandwich", "in", "--csv", "marks.csv", "--report", "back", "--jobs", 2, "--json")
    files = [str(Path(name)) for name in (*answers, "in/junk.py")]
    assert (ran.status, [each["file"] for each in ran.json["results"]]) == (1, files)
    laws = ["", "the bread goes under the cheese", "unfit", "stuck", "unfit"]
    assert [(row["file"], row["passed"], row["law"]) for row in rows_of("marks.csv")] == [
        (file, "false" if law else "true", law) for file, law in zip(files, laws, strict=True)
    ]
    assert {each.stem for each in Path("back").glob("*.html")} == {"bob-answer", "exits", "hangs", "junk"}
    assert "the plate was bare" in Path("back/bob-answer.html").read_text(encoding="utf-8")


def test_a_sheet_of_the_teachers_own_is_not_overwritten(frenzy):
    written("marks.csv", "file,passed,law,verdict,grade\n")
    frenzy("lab", "check", "sandwich", written("a.py", ""), "--csv", "marks.csv").refused("left as it is")
    frenzy("lab", "check", "sandwich", "a.py", "b.py").refused("b.py")


def test_a_files_name_stays_text_in_the_sheet_and_each_report_has_a_name_of_its_own():
    names = ["=1+1.py", "+a.py", "-a.py", "@a.py", 'a,"b".py']
    write_sheet(Path("marks.csv"), {Path(name): Mark(f"{name}: no", law="unfit") for name in names})
    rows = rows_of("marks.csv")
    assert [row["file"] for row in rows] == [*(f"'{name}" for name in names[:4]), names[4]]
    assert rows[0]["verdict"] == "'=1+1.py: no"
    assert list(report_names([Path("a/b.py"), Path("A-b.py")]).values()) == ["a-b", "A-b-2"]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_no_cell_is_a_formula_whatever_a_spreadsheet_splits_on(delimiter):
    verdict = 'no;=1+1;"=2+2"; @a\t+3\n=4+4\r-5,=6'
    write_sheet(Path("marks.csv"), {Path("a;=7+7;.py"): Mark(verdict, law="x;=8")})
    with open("marks.csv", encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
    assert [cell for cell in cells if cell.strip('" ').startswith(tuple("=+-@"))] == []
    assert rows_of("marks.csv")[0]["verdict"].replace("'", "") == verdict


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to its limit on memory")
def test_an_answer_that_asks_for_too_much_memory_is_refused_it():
    mark = check(Job("sandwich", written("mine.py", program("sandwich", receiving("Chef", "bytes(2**31)")))))
    assert (mark.law, "MemoryError" in mark.verdict) == ("crash", True)
