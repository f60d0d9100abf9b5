"""`frenzy lab new`: a copy of one of our own lessons, for a teacher to edit."""

from pathlib import Path

from ..core.errors import BadInput, printable
from .course import check_new_name, our_course

MODELS = {"threads": "tip-jar", "actors": "sandwich"}

_HEAD = '''"""The lesson {name}. Students get starters/{module}.py, and never this file.

`exercise` sets their code to work and judges it. `puzzle` has the words for its first scenario, in which the player
is the scheduler. The manual's page "Writing a lesson" describes both.
"""

'''


def write_lesson(name: str, kind: str, folder: Path) -> tuple[Path, Path]:
    """Returns the lesson's file and its starter. It overwrites nothing."""
    check_new_name(name)
    model = our_course().lesson(MODELS[kind])
    module = name.replace("-", "_")
    assert model.puzzle is not None
    text = model.path.read_text(encoding="utf-8").replace(f".starters.{model.path.stem} ", f".starters.{module} ")
    text = text.replace(f'title="{model.puzzle.title}"', f'title="{name.replace("-", " ").capitalize()}"')
    text = text.replace(f"    par={model.puzzle.par},\n", "")  # it would be wrong after the first edit
    paths = folder / f"{module}.py", folder / "starters" / f"{module}.py"
    for path in paths:
        if path.exists():
            raise BadInput(printable(f"{path} exists already, and is left as it is"))
    try:
        paths[1].parent.mkdir(parents=True, exist_ok=True)
        paths[1].write_text(model.starter_text(), encoding="utf-8")
        paths[0].write_text(_HEAD.format(name=name, module=module) + text, encoding="utf-8")
    except OSError as error:
        raise BadInput(printable(f"{folder}: cannot write the lesson: {error.strerror}")) from None
    return paths
