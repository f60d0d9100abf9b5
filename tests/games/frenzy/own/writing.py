"""Pieces as a user would write them."""

from textwrap import dedent, indent

from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.own.loading import load_pieces
from frenzy_actors.games.frenzy.rules import Options
from tests.commands import ROOT, written

EXAMPLES = ROOT / "examples" / "pieces"
HEAD = "import os, sys, threading, time\nfrom frenzy_actors.pieces import *\nSEEN = []\n"
#: The line of the file on which a step's body begins.
BODY = 6


def piece(body, role="Enemy", name="Mine", file="mine.py", more=""):
    step = indent(dedent(body).strip(), " " * 8)
    methods = indent(dedent(more).strip(), " " * 4)
    written(file, f"{HEAD}class {name}({role}):\n    def step(self, view):\n{step}\n{methods}\n")
    return f"{file}:{name}"


def game_with(*enemies, player=None, mode=Frenzy, size=15, **options):
    return mode(Options(size, **options)).with_pieces(load_pieces(enemies, player))


def names_of(game):
    """The globals of the file that a game's first piece came from."""
    kennel = game.kennel
    return (kennel.player or kennel.enemies[0]).code.step.__globals__
