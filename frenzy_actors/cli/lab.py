"""`frenzy lab`: the window, the list of puzzles, and the exercises. Only the window loads pygame."""

import os
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

from ..core.errors import BadInput, printable
from ..lab.checking import MOST_RUNS, check
from ..lab.exercise import starter_text
from ..lab.exercises import EXERCISES
from ..lab.puzzles import PUZZLES, named_puzzle
from ..trace.output import ensure_writable, save_trace
from .arguments import Parser, shell_words, whole
from .report import FAILED, FINISHED, notify, print_json
from .signals import Signals

_OTHERS = """\
other forms, each with its own --help:
  frenzy lab list               the puzzles, and which have an exercise
  frenzy lab start NAME         write an exercise's broken program
  frenzy lab check NAME FILE    search your fix in every order
"""


def lab(words: Sequence[str]) -> int:
    forms: dict[str, Callable[[Sequence[str]], int]] = {"list": _list, "start": _start, "check": _check}
    return forms[words[0]](words[1:]) if words and words[0] in forms else _in_window(words)


def _in_window(words: Sequence[str]) -> int:
    parser = Parser("frenzy lab", "Be the scheduler: deliver the mail in an order that breaks a law.", _OTHERS)
    parser.add_argument("name", nargs="?", metavar="NAME", help="the puzzle to begin with")
    name = parser.parse_args(words).name
    puzzle = None if name is None else named_puzzle(name)
    from ..ui.lab.contents import Contents
    from ..ui.showcase import SCENES
    from ..ui.window import NoDisplay
    from .windowed import open_desk

    try:
        with Signals() as signals, open_desk(read_only=False) as desk:
            contents = Contents(desk, SCENES, "Quit")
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
    as_json = parser.parse_args(words).json
    puzzles = [
        {"name": each.name, "title": each.title, "topic": each.topic, "par": each.par, "exercise": each.has_exercise}
        for each in PUZZLES.values()
    ]
    if as_json:
        print_json({"puzzles": puzzles})
    else:
        row = "{name:<18}{title:<20}{topic:<26}{par:>3}  {exercise}".format
        print(row(**{key: key for key in puzzles[0]}))
        print("\n".join(row(**each | {"exercise": "yes" if each["exercise"] else "no"}) for each in puzzles))
    return FINISHED


def _exercise(name: str) -> str:
    puzzle = named_puzzle(name)
    if not puzzle.has_exercise:
        raise BadInput(f"the puzzle {puzzle.name} has no exercise; those that have are {', '.join(EXERCISES)}")
    return puzzle.name


def _start(words: Sequence[str]) -> int:
    parser = Parser("frenzy lab start", "Write an exercise's broken program, for you to fix.")
    parser.add_argument("name", metavar="NAME", help=", ".join(EXERCISES))
    parser.add_argument("--output", type=Path, metavar="FILE", help="where (default NAME.py); never overwritten")
    arguments = parser.parse_args(words)
    name = _exercise(arguments.name)
    path = arguments.output or Path(f"{name.replace('-', '_')}.py")
    how = (
        "\n\nChange what you like, and add messages and fields. Keep the names and arguments that the actors\n"
        f'around you use. To check it: frenzy lab check {name} FILE\n"""'
    )
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(starter_text(name).replace('\n"""', how, 1))
    except FileExistsError:
        raise BadInput(printable(f"{path} exists already, and is left as it is. Name another with --output")) from None
    except OSError as error:
        raise BadInput(printable(f"{path}: cannot write the exercise: {error.strerror}")) from None
    print(f"Wrote {path}. Fix it, and then run: frenzy lab check {shell_words(name, path)}")
    return FINISHED


def _check(words: Sequence[str]) -> int:
    parser = Parser("frenzy lab check", "Play your version of an exercise in every order, under the exercise's laws.")
    add = parser.add_argument
    add("name", metavar="NAME", help=", ".join(EXERCISES))
    add("file", type=Path, metavar="FILE", help="your program, which is run")
    add("--runs", type=whole(1, 10**9), default=MOST_RUNS, metavar="N", help=f"at most (default {MOST_RUNS:,})")
    add("--output", type=Path, metavar="FILE", help="where to record a failure (default NAME-failure.jsonl, if free)")
    parser.flag("--json", "print the result as JSON")
    arguments = parser.parse_args(words)
    name, file = _exercise(arguments.name), arguments.file
    if arguments.output:
        ensure_writable(arguments.output)
    mark, path, command = check(name, file, arguments.runs), None, None
    if mark.trace is not None:
        names = (Path(f"{name}-failure{f'-{number}' * (number > 1)}.jsonl") for number in count(1))
        try:
            save_trace(
                path := arguments.output or next(each for each in names if not os.path.lexists(each)), mark.trace
            )
            command = f"frenzy trace replay {shell_words(path, '--system', file)} --window"
        except BadInput as error:
            path = None
            notify(f"frenzy: {error}")
    if arguments.json:
        failure = {
            "law": mark.law,
            "story": mark.story or mark.verdict,
            "trace": path and str(path),
            "command": command,
        }
        found = {"passed": mark.passed, "complete": mark.complete, "runs": mark.runs, "verdict": mark.verdict}
        print_json({"name": name, **found, "failure": None if mark.law is None else failure})
    else:
        print(f"{'Passed' if mark.passed else 'Not passed'}. {mark.verdict}")
        if command is not None:
            print(f"\nWatch it: {command}")
    return FINISHED if mark.passed else FAILED
