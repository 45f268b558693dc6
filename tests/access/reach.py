"""Reads from the source which services there are, and which modules name them."""

import ast
from collections import defaultdict
from functools import cache
from importlib import import_module

from tests.support.servers import ROOT

PREFIX = "tagger.services."
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def _takes_actor(function):
    given = [each for each in ast.walk(function.args) if isinstance(each, ast.arg)]
    return any(
        a.arg == "actor" or "User" in ast.unparse(a).replace("|", " ").split() for a in given
    )


@cache
def public_services():
    """Whether each takes an actor. A class counts as one, besides its methods that take one."""
    found, folder = {}, ROOT / "tagger/services"
    for path in sorted(folder.rglob("*.py")):
        module = ".".join(path.relative_to(folder).with_suffix("").parts)
        for node in ast.parse(path.read_bytes()).body:
            if not isinstance(node, (*_FUNCTIONS, ast.ClassDef)) or node.name.startswith("_"):
                continue
            name = f"{module}.{node.name}"
            if isinstance(node, _FUNCTIONS):
                found[name] = _takes_actor(node)
                continue
            for method in (each for each in node.body if isinstance(each, _FUNCTIONS)):
                if method.name == "__init__":
                    found[name] = _takes_actor(method)
                elif not method.name.startswith("_"):
                    found.setdefault(name, False)
                    if _takes_actor(method):
                        found[f"{name}.{method.name}"] = True
    return found


def _named_in(tree):
    """Every dotted name, with its imports spelt out."""
    imported = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            imported |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
        elif isinstance(node, ast.Import):
            imported |= {a.asname: a.name for a in node.names if a.asname}
    yield from imported.values()
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            first, _, rest = ast.unparse(node).partition(".")
            yield f"{imported.get(first, first)}.{rest}"


def _defined_as(dotted):
    """Follows a name that one module passes on from another."""
    module, _, name = dotted.rpartition(".")
    try:
        value = getattr(import_module(module), name)
        return f"{value.__module__}.{value.__name__}".removeprefix(PREFIX)
    except ImportError, AttributeError:
        return None


def used_by(*parts):
    """The services that these parts of the package name, each with the files that do."""
    users, package = defaultdict(set), ROOT / "tagger"
    for part in parts:
        for path in [package / part] if part.endswith(".py") else (package / part).rglob("*.py"):
            for dotted in _named_in(ast.parse(path.read_bytes())):
                if dotted.startswith(PREFIX) and (name := _defined_as(dotted)) in public_services():
                    users[name].add(path.relative_to(package).as_posix())
    return dict(users)
