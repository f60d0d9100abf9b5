"""`frenzy lab`: the window, the list of puzzles, and the exercises. Only the window loads pygame."""

import ast
from collections.abc import Callable, Sequence
from pathlib import Path

from ..core.errors import BadInput, printable
from ..lab.course import load_course, plain_name
from ..lab.new_lesson import MODELS, write_lesson
from .kit.arguments import Parser, shell_words
from .kit.report import FINISHED, print_json
from .kit.signals import Signals
from .lab_check import add_course, check_command

_OTHERS = """\
other forms, each with its own --help:
  frenzy lab list                  the puzzles, and which have an exercise
  frenzy lab start NAME            write an exercise's broken program
  frenzy lab check NAME FILE...    search your fix for races, or mark a class
  frenzy lab new NAME              write a puzzle and exercise, for a teacher to edit
"""


def lab(words: Sequence[str]) -> int:
    forms: dict[str, Callable[[Sequence[str]], int]] = {
        "list": _list,
        "start": _start,
        "check": check_command,
        "new": _new,
    }
    at = 0 if not words else 2 if words[0] == "--course" else 1 if words[0].startswith("--course=") else 0
    if at < len(words) and words[at] in forms:
        return forms[words[at]]([*words[:at], *words[at + 1 :]])
    return _in_window(words)


def _in_window(words: Sequence[str]) -> int:
    parser = Parser("frenzy lab", "Be the scheduler: find an order that breaks a law.", _OTHERS)
    parser.add_argument("name", nargs="?", metavar="NAME", help="the puzzle to begin with")
    add_course(parser)
    arguments = parser.parse_args(words)
    course = load_course(arguments.course)
    puzzle = None if arguments.name is None else course.puzzle(arguments.name)
    from ..ui.kit.window import NoDisplay
    from ..ui.lab.contents import Contents
    from ..ui.scenes.catalogue import SCENES
    from .windowed import open_desk

    try:
        with Signals() as signals, open_desk(read_only=False) as desk:
            contents = Contents(desk, SCENES, "Quit", course)
            signals.on_signal(contents.quit)
            if puzzle is not None:
                contents.open(puzzle)
            contents.watch()
            return signals.status(FINISHED)
    except NoDisplay:
        raise BadInput("no display was found for the lab; frenzy lab list, start and check need none") from None


def _list(words: Sequence[str]) -> int:
    parser = Parser("frenzy lab list", "List the puzzles. Par is the fewest steps that win.")
    parser.flag("--json", "print the list as JSON")
    add_course(parser)
    arguments = parser.parse_args(words)
    puzzles = [
        {"name": each.name, "title": each.title, "topic": each.topic, "kind": each.kind}
        | {"par": each.fewest_moves, "exercise": each.lesson is not None}
        for each in load_course(arguments.course).puzzles.values()
    ]
    if arguments.json:
        print_json({"puzzles": puzzles})
    else:
        row = "{name:<17} {title:<19} {topic:<25} {kind:<8}{par:>3}  {exercise}".format
        print(row(**{key: key for key in puzzles[0]}))
        for each in puzzles:
            print(printable(row(**each | {"exercise": "yes" if each["exercise"] else "no"})))
    return FINISHED


def _start(words: Sequence[str]) -> int:
    parser = Parser("frenzy lab start", "Write an exercise's broken program, for you to fix.")
    parser.add_argument("name", metavar="NAME", help="an exercise, as in frenzy lab list")
    parser.add_argument("--output", type=Path, metavar="FILE", help="where (default NAME.py); never overwritten")
    add_course(parser)
    arguments = parser.parse_args(words)
    lesson = load_course(arguments.course).lesson(arguments.name)
    path = arguments.output or Path(lesson.path.name)
    text = lesson.starter_text()
    how = (
        "\n\nChange what you like, and add to it. Keep the names and arguments that the code around\n"
        f"you uses. To check it: frenzy lab check {lesson.name} FILE"
        f'{" --course FOLDER" if arguments.course else ""}\n"""'
    )
    if text.startswith('"""') and (ast.get_docstring(ast.parse(text), clean=False) or "").endswith("\n"):
        text = text.replace('\n"""', how, 1)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise BadInput(printable(f"{path} exists already, and is left as it is. Name another with --output")) from None
    except OSError as error:
        raise BadInput(printable(f"{path}: cannot write the exercise: {error.strerror}")) from None
    print(
        f"Wrote {path}. Fix it, and then run: frenzy lab check {shell_words(lesson.name, path, *lesson.course_words)}"
    )
    return FINISHED


def _new(words: Sequence[str]) -> int:
    parser = Parser("frenzy lab new", "Write a working puzzle and exercise, for a teacher to edit.")
    parser.add_argument("name", metavar="NAME", help="such as coat-check")
    parser.add_argument(
        "--output", "--course", type=Path, default=Path("course"), metavar="FOLDER", help="the course (default course)"
    )
    parser.add_argument("--kind", choices=MODELS, default="threads", help="default threads")
    arguments = parser.parse_args(words)
    name = plain_name(arguments.name)
    lesson, starter = write_lesson(name, arguments.kind, arguments.output)
    print(printable(f"Wrote {lesson}, and the broken program that students get, {starter}."))
    print(f"They are copies of our lesson {MODELS[arguments.kind]}, for you to rewrite.")
    print(f"Play it: frenzy lab {shell_words(name, '--course', arguments.output)}")
    print(f"Mark the starter: frenzy lab check {shell_words(name, starter, '--course', arguments.output)}")
    return FINISHED
