"""Finds the files that a class has handed in."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from .errors import BadInput, printable


def python_files(paths: Sequence[Path]) -> list[Path]:
    """Each file that is named, and each .py file at any depth of a folder, but for those that are hidden."""
    found: dict[str, Path] = {}
    for path in paths:
        if not os.path.lexists(path):
            raise BadInput(printable(f"{path}: there is no such file or folder"))
        files = sorted(_files_in(path)) if path.is_dir() else [path]
        if not files:
            raise BadInput(printable(f"{path}: there is no .py file in this folder"))
        for each in files:
            found.setdefault(os.path.abspath(each), each)
    return list(found.values())


def _files_in(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise BadInput(printable(f"{error.filename}: cannot look for answers: {error.strerror}"))

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [each for each in folders if not each.startswith((".", "__"))]
        yield from (Path(parent, each) for each in names if each.lower().endswith(".py") and not each.startswith("."))
