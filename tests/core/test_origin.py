import os
import queue

import _pytest.main
import pykka
import pytest
import rich

import frenzy_actors
from frenzy_actors import lab
from frenzy_actors.core import origin
from frenzy_actors.core.origin import Origin, origin_of, origin_of_module
from frenzy_actors.games.frenzy.enemy import Enemy


def test_each_kind_of_code_is_known_by_its_file():
    files = [__file__, "<string>", rich.__file__, queue.__file__, pykka.__file__, _pytest.main.__file__]
    assert [origin_of(each).name for each in files] == ["USER", "USER", "INSTALLED", "STANDARD", "PYKKA", "PYTEST"]
    assert origin_of_module("no such module") is None


@pytest.mark.parametrize("ours", [frenzy_actors.explore, frenzy_actors.Actor, lab.happens])
def test_what_runs_a_program_is_no_part_of_it(ours):
    assert origin_of_module(ours.__module__) is Origin.TOOLKIT


def test_our_games_are_programs():
    assert origin_of_module(Enemy.__module__) is Origin.ARCADE
    assert all(map(os.path.exists, (*origin.ARCADE, origin.LESSON_TOOLS)))
