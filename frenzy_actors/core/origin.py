"""Whose code a file holds. Every question of that kind is answered here, so that moving a file can break only this."""

import os
import sys
import sysconfig
from enum import Enum, auto
from functools import cache

import pykka


class Origin(Enum):
    USER = auto()
    #: A package in site-packages, or the script that starts an installed command.
    INSTALLED = auto()
    SCRIPT = auto()
    STANDARD = auto()
    PYKKA = auto()
    PYTEST = auto()
    #: Our games and lessons, whose code a story shows as it does the user's, and all the rest of ours.
    ARCADE = auto()
    TOOLKIT = auto()


def _folder(path: str) -> str:
    return os.path.realpath(path) + os.sep


_OURS = _folder(os.path.dirname(os.path.dirname(__file__)))
ARCADE = tuple(_OURS + each + os.sep for each in ("games", "lab", "ui"))
#: What a lesson is written with, as `threading` is for a program.
LESSON_TOOLS = os.path.join(_OURS, "lab", "threads.py")
_PYKKA = _folder(os.path.dirname(pykka.__file__))
_STANDARD = _folder(sysconfig.get_path("stdlib")), _folder(os.path.dirname(os.__file__))
_SCRIPTS = os.path.realpath(sysconfig.get_path("scripts"))
_PROGRAMS = (Origin.USER, Origin.INSTALLED, Origin.SCRIPT, Origin.ARCADE)


_real_folder = cache(os.path.realpath)


def _real_path(file: str) -> str:
    """A search asks about every loaded file, and those are in few folders."""
    folder, name = os.path.split(file)
    if sys.platform == "win32" or not os.path.isabs(folder) or os.path.islink(file):
        return os.path.realpath(file)
    return os.path.join(_real_folder(folder), name)


@cache
def origin_of(file: str) -> Origin:
    if file.startswith("<"):
        return Origin.STANDARD if file.startswith("<frozen") else Origin.USER
    path = _real_path(file)
    if path.startswith(_OURS):
        return Origin.ARCADE if path.startswith(ARCADE) and path != LESSON_TOOLS else Origin.TOOLKIT
    if path.startswith(_PYKKA):
        return Origin.PYKKA
    folders = set(path.split(os.sep))
    if not folders.isdisjoint({"_pytest", "pluggy"}):
        return Origin.PYTEST
    if not folders.isdisjoint({"site-packages", "dist-packages"}):
        return Origin.INSTALLED
    if path.startswith(_STANDARD):
        return Origin.STANDARD
    return Origin.SCRIPT if os.path.dirname(path) == _SCRIPTS else Origin.USER


def origin_of_module(name: object) -> Origin | None:
    """None for a module that has no file, or is not loaded."""
    module = sys.modules.get(name) if type(name) is str else None
    file = getattr(module, "__dict__", {}).get("__file__")
    return origin_of(file) if type(file) is str else None


@cache
def is_program(file: str) -> bool:
    """Whether it is part of the program that is being run, and not of what runs it. Only such lines are shown."""
    return origin_of(file) in _PROGRAMS
