"""Writes docs/api.md and tests/api.txt from the public names' source. Run it after changing one."""

import argparse
import ast
import builtins
import dataclasses
import inspect
import sys
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from carom.demos.cli import make_parser

ROOT = Path(__file__).parents[1]
MODULES = (
    "carom",
    "carom.components",
    "carom.systems",
    "carom.arcade",
    "carom.compat",
    "carom.ballistics",
    "carom.testing",
)

# Only Carom makes these, so their constructors are no part of the API.
RESULTS = {
    *("Break", "CastHit", "Comparison", "Conformance", "Contact", "Contacts", "Encounter", "Entity"),
    *("EventList", "Events", "FreeBodies", "Hit", "Pairs", "Parting", "Prediction", "Query", "Run"),
    *("Shot", "Subscription"),
}
OPERATORS = ("__contains__", "__getitem__", "__iter__", "__len__")

# Aliases that say more than what they stand for. All others are written out.
SHORTHANDS = {
    "PairLike": "Any two numbers: a tuple, a list, an array, a `Position` or `Velocity`, an Arcade vector",
    "Shape": "A `Circle`, `Box`, `Polygon`, `Capsule`, `Segment` or `Chain`",
    "Side": "An entity, or a component type that stands for all entities that have it",
    "Ignored": "An entity, a query or a component type",
    "C": "Any one component class",
    "Floats": "A numpy array of `float64`",
    "VectorLike": "A pair, or an array whose last axis is 2",
    "Vectors": "A tuple `(x, y)`, or an array of them if any argument is an array",
    "Numbers": "A float, or an array of them if any argument is an array",
}
# Components cannot import Entity, so these are Any to a type checker.
BODIES = {"Body": "Entity", "BodyOrWorld": "Entity | None"}

OPENING = """\
# API reference

Public are the names on this page and [the command line](command-line.md). All else may change in any release.
`carom` also exports all of `carom.components` and `carom.systems`. A class shown without a constructor is a
protocol, or one that only Carom makes: import it for annotations.

Lengths ("units") and masses are the game's own, time is in seconds, and angles are radians,
counter-clockwise. A force is a mass times units a second squared, and a torque is a force times a length.
Components with `x` and `y` unpack as a pair, and mix with numpy's arrays.

`python docs/build_api.py` writes this page from the docstrings, and a test fails if it is out of date.

| In signatures | Stands for |
|---|---|
"""


class Entry(NamedTuple):
    """A public name, with one signature or several."""

    name: str
    signatures: list[str]
    doc: str
    members: tuple["Entry", ...] = ()


@cache
def _tree(module: str) -> ast.Module:
    return ast.parse(inspect.getsource(sys.modules[module]))


@cache
def _public() -> dict[str, Any]:
    return {name: getattr(each, name) for each in map(import_module, MODULES) for name in each.__all__}


class _Plain(ast.NodeTransformer):
    """Rewrites a signature in the names that a user knows, and refuses one that names a private type."""

    def __init__(self, module: str) -> None:
        self.module = module

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        if ast.unparse(node.value) == "Annotated" and isinstance(node.slice, ast.Tuple):
            return self.visit(node.slice.elts[0])
        return self.generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> Any:
        return ast.Name(node.value) if isinstance(node.value, str) and node.value in _public() else node

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id in SHORTHANDS or node.id in _public() or hasattr(builtins, node.id):
            return node
        if node.id in BODIES:
            return ast.Name(BODIES[node.id])
        for statement in ast.walk(_tree(self.module)):
            match statement:
                case ast.ImportFrom(str(home), names) if node.id in (each.name for each in names):
                    return _Plain(home).visit(node) if home.startswith("carom") else node
                case ast.Assign([ast.Name(name)], value) if name == node.id:
                    is_variable = ast.unparse(value).startswith("TypeVar")
                    return node if is_variable else ast.Name(_plain(value, self.module))
                case ast.ClassDef(name) if name == node.id:
                    raise TypeError(f"a public signature names the private class {self.module}.{name}")
        return node


def _plain(node: ast.AST, module: str) -> str:
    text = ast.unparse(node)
    if isinstance(node, ast.arguments):
        copy: ast.AST = ast.parse(f"def _({text}): ...").body[0].args  # type: ignore[attr-defined]
    else:
        copy = ast.parse(text, mode="eval")
    text = ast.unparse(_Plain(module).visit(copy))
    for receiver in ("self, /, ", "self, /", "self, ", "self", "cls, "):
        text = text.removeprefix(receiver)
    return text.replace("=", " = ")


def _function(name: str, body: list[ast.stmt], module: str) -> Entry:
    """A function, a method or a property, from all its definitions in `body`."""
    nodes = [node for node in body if isinstance(node, ast.FunctionDef) and node.name == name]
    marks = [ast.unparse(mark) for node in nodes for mark in node.decorator_list]
    doc = next(filter(None, map(ast.get_docstring, nodes)), "")
    results = [_plain(node.returns, module) if node.returns else "" for node in nodes]
    if "property" in marks:
        return Entry(name, [f"{name}: {results[0]}" + ("  # can be assigned" if nodes[1:] else "")], doc)
    forms = [
        f"{name}({_plain(n.args, module)}) -> {result}" for n, result in zip(nodes, results, strict=True)
    ]
    note = "  # static" if {"staticmethod", "classmethod"} & {*marks} else ""
    return Entry(name, [form + note for form in (forms[:-1] if "overload" in marks else forms)], doc)


def _members(kind: type[Any]) -> dict[str, Entry]:
    """Fields, properties and methods, with those that come from Carom's base classes."""
    members = {}
    for base in reversed([base for base in kind.__mro__ if base.__module__.startswith("carom")]):
        module = base.__module__
        (body,) = (
            n.body for n in _tree(module).body if isinstance(n, ast.ClassDef) and n.name == base.__name__
        )
        for node, following in zip(body, [*body[1:], None], strict=True):
            match node:
                case ast.FunctionDef(name) if name[0] != "_" or (
                    name == "__init__" and kind.__name__ not in RESULTS
                ):
                    members[name] = _function(name, body, module)
                case ast.FunctionDef(name) if name in OPERATORS and ast.get_docstring(node):
                    members[name] = _function(name, body, module)
                case ast.AnnAssign(ast.Name(name), annotation, value) if name[0] != "_":
                    form = f"{name}: {_plain(annotation, module)}"
                    if value and kind.__name__ not in RESULTS:
                        form += f" = {_plain(value, module)}"
                    doc = ast.literal_eval(following.value) if isinstance(following, ast.Expr) else ""
                    members[name] = Entry(name, [form], inspect.cleandoc(doc))
    return members


def _class(name: str, kind: type[Any]) -> Entry:
    members, form = _members(kind), name
    if "__init__" in members:
        form += members.pop("__init__").signatures[0].removeprefix("__init__").removesuffix(" -> None")
    elif dataclasses.is_dataclass(kind) and name not in RESULTS:
        fields = dataclasses.fields(kind)
        plain, named = (
            [members[f.name].signatures[0] for f in fields if f.kw_only == k] for k in (False, True)
        )
        form += f"({', '.join([*plain, '*', *named] if named else plain)})"
        for field in fields:  # The constructor shows them already.
            members[field.name] = members[field.name]._replace(signatures=[field.name])
    return Entry(name, [form], inspect.cleandoc(kind.__doc__ or ""), tuple(members.values()))


def entries(module: str) -> list[Entry]:
    """The public names of a module, less those that `carom` only passes on."""
    names = import_module(module).__all__
    if module == "carom":
        passed_on = {name for other in MODULES[1:3] for name in import_module(other).__all__}
        first = ("World", "Entity", "Query", "Events", "EventList", "Hit")
        names = [*first, *(name for name in names if name not in {*passed_on, *first})]
    return [
        _class(name, value)
        if isinstance(value := _public()[name], type)
        else _function(name, _tree(value.__module__).body, value.__module__)
        for name in names
    ]


def _commands() -> Iterator[str]:
    (commands,) = (each for each in make_parser()._actions if isinstance(each, argparse._SubParsersAction))
    for name, parser in commands.choices.items():
        words = (each.option_strings[-1] if each.option_strings else each.metavar for each in parser._actions)
        yield " ".join(["carom", name, *map(str, words)])


def listing() -> str:
    """Every promise, one a line: what must not change without notice."""
    lines: list[str] = []
    for module in MODULES:
        for entry in entries(module):
            lines += (f"{module}.{form}" for form in entry.signatures)
            lines += (
                f"    {form}" for each in entry.members for form in each.signatures if form != each.name
            )
    return "\n".join([*lines, *_commands(), ""])


def page() -> str:
    """The reference, as Markdown."""
    blocks = [OPENING + "\n".join(f"| `{name}` | {meaning} |" for name, meaning in SHORTHANDS.items())]
    for module in MODULES:
        found = entries(module)
        blocks += [f"## {module}", inspect.cleandoc(import_module(module).__doc__ or "")]
        blocks.append(", ".join(f"[{entry.name}](#{entry.name.lower()})" for entry in found))
        for entry in found:
            blocks += [f"### {entry.name}", *(f"`{form}`" for form in entry.signatures if form != entry.name)]
            blocks += [entry.doc, "\n".join(_item(member) for member in entry.members if member.doc)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _item(member: Entry) -> str:
    forms = "<br>\n  ".join(f"`{form}`" for form in member.signatures)
    joint = ": " if member.signatures == [member.name] else "<br>\n  "
    return f"- {forms}{joint}{' '.join(member.doc.split())}"


if __name__ == "__main__":
    (ROOT / "docs" / "api.md").write_text(page(), encoding="utf-8")
    (ROOT / "tests" / "api.txt").write_text(listing(), encoding="utf-8")
