"""Slips in message classes, found by reading the file. msgspec's own errors do not say what to do."""

import ast
import linecache
import warnings
from collections.abc import Iterator

from ...core.errors import printable


def message_mistakes(file: str) -> list[str]:
    """For a file that has crashed, or could not be loaded."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    classes = {each.name: each for each in ast.walk(tree) if isinstance(each, ast.ClassDef)}
    messages = {name: each for name, each in classes.items() if [*map(ast.unparse, each.bases)] == ["Message"]}
    found = [mistake for each in messages.values() for mistake in _in_class(each)]
    found = found or list(_in_uses(tree, classes, messages))
    return [printable(f"Line {line}: {text}") for line, text in sorted(set(found))[:3]]


def _fields(message: ast.ClassDef) -> dict[str, ast.AnnAssign]:
    return {ast.unparse(each.target): each for each in message.body if isinstance(each, ast.AnnAssign)}


def _in_class(message: ast.ClassDef) -> Iterator[tuple[int, str]]:
    name = message.name
    has_default = False
    if any("dataclass" in ast.unparse(each) for each in message.decorator_list):
        yield message.lineno, f"a Message needs no @dataclass. Take it off {name}, and keep the fields."
    for each in message.body:
        if isinstance(each, ast.FunctionDef) and each.name in ("__init__", "__new__"):
            field = next((argument.arg for argument in each.args.args[1:]), "amount")
            text = f"a message has no {each.name}. List the fields of {name} in its class, as in `{field}: int`."
            yield each.lineno, text
        elif isinstance(each, ast.Assign) and (field := ast.unparse(each.targets[0])).islower():
            yield each.lineno, f"`{field}` is no field of {name} until it has a type, as in `{field}: int`."
        elif isinstance(each, ast.AnnAssign):
            field = ast.unparse(each.target)
            if isinstance(each.value, ast.List | ast.Dict | ast.Set):
                yield each.lineno, f"a message cannot change once it is sent, so make `{field}` a tuple."
            elif has_default and each.value is None:
                yield each.lineno, f"`{field}` has no default, so it must come before the fields that have one."
            has_default |= each.value is not None


def _in_uses(
    tree: ast.Module, classes: dict[str, ast.ClassDef], messages: dict[str, ast.ClassDef]
) -> Iterator[tuple[int, str]]:
    handlers = (each for each in ast.walk(tree) if isinstance(each, ast.FunctionDef) and each.name == "receive")
    received = {argument.arg for each in handlers for argument in each.args.args[1:2]}
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and ast.unparse(node.value) in received:
            yield node.lineno, f"a message cannot be changed. Make a new one with the `{node.attr}` that you want."
        if not isinstance(node, ast.Call):
            continue
        if (called := ast.unparse(node.func)) in messages:
            yield from _in_call(node, called, _fields(messages[called]))
        elif called in ("self.send", "self.reply", "self.send_later") and node.args:
            sent = node.args[-1]
            if (name := ast.unparse(sent)) in messages:
                yield node.lineno, f"this sends the class {name}. Make a message of it, as in {name}(...)."
            elif isinstance(sent, ast.Call) and (kind := classes.get(ast.unparse(sent.func))) and not kind.bases:
                yield kind.lineno, f"only a Message can be sent, so write `class {kind.name}(Message):`."


def _in_call(call: ast.Call, name: str, fields: dict[str, ast.AnnAssign]) -> Iterator[tuple[int, str]]:
    named = [each.arg for each in call.keywords]
    if None in named or any(isinstance(each, ast.Starred) for each in call.args):
        return
    listed = f"the fields {', '.join(fields)}" if fields else "no fields"
    if len(call.args) > len(fields) or not set(named) <= set(fields):
        yield call.lineno, f"{name} has {listed}, and is given more. Add each to its class, as in `amount: int`."
    for field, declared in list(fields.items())[len(call.args) :]:
        if declared.value is None and field not in named:
            yield call.lineno, f"{name} has {listed}, and is given no `{field}`."
