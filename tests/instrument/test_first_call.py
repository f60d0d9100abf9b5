"""A function is rewritten at its first call, and that call is like any other."""

import ast
import dataclasses
import inspect
import py_compile
import sys
import time
import types
import warnings
from pathlib import Path

import pytest

from frenzy_actors import explore
from frenzy_actors.core.choosers import Fifo
from frenzy_actors.core.source import function_source
from frenzy_actors.instrument.races.foreign import instrumented
from frenzy_actors.instrument.races.site import AccessSite
from frenzy_actors.instrument.rewrite import source
from frenzy_actors.instrument.rewrite.bytecode import codes_in, is_function
from frenzy_actors.instrument.rewrite.compiling import rewritten
from frenzy_actors.instrument.rewrite.swapping import Swap
from frenzy_actors.threads import ThreadEngine, ThreadProgram

from . import meanings

PROGRAM = """
import asyncio, functools, logging, operator, sys, threading, traceback, types, warnings

def never_called():
    "Its docstring."
    return [
        unknown
    ]

def signature(a, /, b=2, *rest, c, d=4, **others):
    return a, b, rest, c, d, others

def generator(n):
    yield (yield n)

async def coroutine_(n):
    return n

async def async_generator(n):
    yield n

def counter():
    count = 0
    def add():
        nonlocal count
        count += 1
        return count
    return add

one, other = counter(), counter()
double = lambda n: 2 * n

class Base:
    def name(self):
        return "base"

class Outer:
    class Child(Base):
        __secret = 3
        def name(self, *, __hidden=1):
            return super().name(), self.__secret, __hidden
        size = property(lambda self: self.__secret)

def callers():
    return sys._getframe(1).f_code.co_name, [each.name for each in traceback.extract_stack()][-2:]

def warns():
    warnings.warn("old", stacklevel=2)

def logs():
    return logging.getLogger().findCaller(stacklevel=1)[2]

def fails():
    raise KeyError

def drops(value, notes):
    del value
    notes.append("after")

def depth(n):
    return n and 1 + depth(n - 1)

class Box:
    n = 0
    def __getitem__(self, key):
        self.n += 1

def race():
    box = Box()
    threads = [threading.Thread(target=lambda: operator.getitem(box, 0)) for _ in range(2)]
    for each in threads:
        each.start()
    for each in threads:
        each.join()
    assert box.n == 2
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def load(text=PROGRAM):
        (tmp_path / "first_called.py").write_text(text)
        return __import__("first_called")

    yield load
    sys.modules.pop("first_called", None)


@pytest.fixture(params=["imported before", "imported during"])
def module(request, load):
    before = load() if request.param == "imported before" else None
    with Swap(()).in_place():
        yield before or load()


@pytest.fixture
def rewrites(monkeypatch):
    """The functions of the program in each tree that has been rewritten."""
    names = []

    def noting(tree, file, flags):
        if file.name == "first_called.py":
            names.append([each.name for each in ast.walk(tree) if isinstance(each, ast.FunctionDef)])
        return rewritten(tree, file, flags)

    monkeypatch.setattr(source, "rewritten", noting)
    return names


def test_only_what_is_called_is_rewritten_and_only_once(rewrites, module):
    rewrites.clear()
    module.depth(3)
    module.Outer.Child().name()
    module.depth(3)
    assert rewrites == [["depth"], ["name"], ["name"]]


def test_every_kind_of_function_gives_what_it_would(module):
    async def both():
        return await module.coroutine_(1), [each async for each in module.async_generator(2)]

    assert module.signature(1, 5, 6, c=3, a=7) == (1, 5, (6,), 3, 4, {"a": 7})
    generator = module.generator(1)
    assert (next(generator), generator.send(2), id(generator.gi_code) in instrumented) == (1, 2, True)
    assert module.asyncio.run(both()) == (1, [2])
    assert (module.other(), module.other(), module.one(), module.double(4)) == (1, 2, 1, 8)
    assert (module.Outer.Child().name(), module.Outer.Child().size) == (("base", 3, 1), 3)


def test_a_function_that_was_never_called_looks_the_same(module):
    assert str(inspect.signature(module.signature)) == "(a, /, b=2, *rest, c, d=4, **others)"
    assert inspect.isgeneratorfunction(module.generator)
    assert inspect.iscoroutinefunction(module.coroutine_)
    assert inspect.isasyncgenfunction(module.async_generator)
    assert module.never_called.__doc__ == "Its docstring."
    assert "unknown" in "".join(function_source(module.never_called.__code__).lines)
    with pytest.raises(TypeError, match=r"signature\(\) missing 1 required keyword-only argument: 'c'"):
        module.signature(1)


def test_the_first_call_has_no_frame_more(module):
    me = sys._getframe().f_code.co_name
    assert module.callers() == (me, [me, "callers"])
    assert module.logs() == module.logs()
    with pytest.warns(UserWarning, match="old") as caught:
        module.warns()
    assert caught[0].filename == __file__
    with pytest.raises(KeyError) as raised:
        module.fails()
    assert [each.name for each in raised.traceback] == [me, "fails"]


@pytest.mark.parametrize("name", ["callers", "fails"])
def test_a_profiler_sees_as_many_returns_as_calls(module, name):
    events, before = [], sys.getprofile()
    sys.setprofile(lambda frame, event, _: frame.f_code.co_name == name and events.append(event))
    try:
        getattr(module, name)()
    except KeyError:
        pass
    finally:
        sys.setprofile(before)
    assert events.count("call") == events.count("return") > 0


def test_the_first_call_may_raise_under_a_tracer(module):
    before = sys.gettrace()
    sys.settrace(lambda *event: None)
    try:
        with pytest.raises(KeyError):
            module.fails()
    finally:
        sys.settrace(before)


def test_the_first_call_keeps_no_argument_alive(module):
    class Noted:
        def __del__(self):
            notes.append("freed")

    notes = []
    module.drops(Noted(), notes)
    assert notes == ["freed", "after"]


def test_a_first_call_may_recurse_deeply_or_come_at_a_great_depth(module):
    def at_depth(n):
        return at_depth(n - 1) if n else module.generator(1)

    room = sys.getrecursionlimit() - len(inspect.stack(0))
    assert module.depth(room - 100) == room - 100
    assert id(at_depth(room - 40).gi_code) in instrumented


def test_a_warning_that_is_given_once_is_not_given_again_after_a_rewrite(module):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        for function in (module.callers, module.logs):
            module.warns()
            function()
    assert len(caught) == 1


def test_a_generator_can_still_be_made_a_coroutine(load):
    with Swap(()).in_place():
        module = load("import types\n@types.coroutine\ndef pause():\n    yield 1\nasync def main(): await pause()\n")
        assert module.main().send(None) == 1


@pytest.mark.parametrize("when", ["before", "during"])
def test_all_code_is_put_back_whether_it_was_called_or_not(load, when):
    module = load() if when == "before" else None
    with Swap(()).in_place():
        module = module or load()
        module.depth(1)
        made = module.counter()
    plain = set(codes_in(compile(PROGRAM, module.__file__, "exec")))
    functions = [each for each in vars(module).values() if type(each) is types.FunctionType]
    assert {each.__code__ for each in [*functions, made, module.Outer.Child.name]} <= plain


class EverySite(frozenset):
    def __contains__(self, name):
        return name.startswith("first_called.py")


def test_the_run_that_rewrites_has_the_steps_of_the_next(load):
    engine = ThreadEngine(ThreadProgram(load().race), watch=True)
    case = engine.cases(0)[0]._replace(switch_points=EverySite({"all"}))
    with engine.ready():
        first, second = ([str(step.name) for step in engine.play(case, Fifo()).steps] for _ in range(2))
    assert first == second


def test_a_race_in_a_method_that_no_watched_code_names_is_found(load):
    assert explore(load().race).failure.law == "crash"


def test_a_file_that_is_edited_during_the_search_is_watched_as_it_was_loaded(load):
    module = load()
    with Swap(()).in_place():
        Path(module.__file__).write_text("")
        assert id(module.generator(1).gi_code) in instrumented


@pytest.mark.parametrize("is_stale", [False, True])
def test_the_whole_file_is_compiled_only_if_pythons_own_copy_is_stale(load, monkeypatch, tmp_path, is_stale):
    def noting(given, *more, **named):
        texts.append(given)
        return compile(given, *more, **named)

    texts = []
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    module = load()
    if is_stale:
        (tmp_path / "old.py").write_text("pass")
    py_compile.compile(tmp_path / "old.py" if is_stale else module.__file__, module.__spec__.cached, doraise=True)
    monkeypatch.setattr(source, "compile", noting, raising=False)
    with Swap(()).in_place():
        assert id(module.generator(1).gi_code) in instrumented
    assert (PROGRAM in texts) == is_stale


def test_a_function_that_cannot_be_rewritten_at_its_first_call_rules_out_a_proof(load):
    text = PROGRAM.replace("operator.getitem(box, 0)", "box.add()").replace("__getitem__(self, key)", "add(self)")
    module = load(text)
    Path(module.__file__).write_text(text.replace("self.n += 1", "self.n += 100"))
    found = explore(module.race, strategy="exhaustive")
    assert (found.failure, found.complete) == (None, False)


def test_a_function_that_is_pickled_by_its_code_takes_its_copy_along(module):
    [*_, ask] = module.depth.__code__.co_consts
    make, given = ask.__reduce__()
    assert id(make(*given)(module.depth).__code__) in instrumented


def test_slow_rewriting_is_no_hang(load, monkeypatch):
    def slowly(*given):
        time.sleep(0.6)
        return rewritten(*given)

    module = load()
    monkeypatch.setenv("FRENZY_WATCHDOG", "0.1")
    monkeypatch.setattr(source, "rewritten", slowly)
    assert explore(module.callers, runs=1).failure is None


@pytest.mark.parametrize("sample", [meanings, dataclasses, inspect], ids=lambda each: each.__name__)
def test_a_function_alone_gets_the_sites_that_it_gets_in_its_file(sample):
    def sites(code):
        return [(type(each), each.where, each.label) for each in code.co_consts if isinstance(each, AccessSite)]

    lines = Path(sample.__file__).read_text(encoding="utf-8").splitlines(keepends=True)
    plain = compile("".join(lines), sample.__file__, "exec", dont_inherit=True)
    whole = source.Source(sample.__file__, lines, False, None).copies_with(plain)
    in_parts = source.Source(sample.__file__, lines, False, None)
    for code in whole:
        if is_function(code) and code.co_name != "__annotate__":
            copies = in_parts.copies_with(code)
            assert plain not in copies, code
            assert sites(copies[code]) == sites(whole[code])
