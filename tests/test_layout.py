import ast
import importlib.util
import inspect
import re

import pytest

import whichroom
from tools.data import ROOT

# A layer may import its own row and the rows below.
LAYERS = [
    {"__init__", "__main__", "cli", "plots", "ros", "web", "cluster"},
    {"learning", "explanation", "bundling", "mapping"},
    {"tracking"},
    {"recognizer"},
    {"options"},
    {"formats"},
    {"recognition"},
    {"sources"},
    {"encoder", "taxonomy"},
    {"arrays", "errors", "geometry", "parallel", "progress", "storage", "textfiles"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def imported(node, package):
    """The full name of each thing that a statement imports."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        return [f"{module}.{alias.name}" for alias in node.names]
    return []


def upward_imports(source, package, layer):
    names = [name.split(".") for node in ast.walk(ast.parse(source)) for name in imported(node, package)]
    ours = [[*parts, "__init__"][1] for parts in names if parts[0] == "whichroom"]
    return [name for name in ours if DEPTH.get(name, 0) < DEPTH[layer]]


def test_imports_point_down():
    for path in (ROOT / "src/whichroom").rglob("*.py"):
        parts = path.relative_to(ROOT / "src").parts
        assert not upward_imports(path.read_text(), ".".join(parts[:-1]), parts[1].removesuffix(".py")), path


@pytest.mark.parametrize(
    "line",
    ["import whichroom.cli", "import whichroom", "from whichroom import Tracker", "from ..web import app"],
)
def test_every_way_of_importing_is_seen(line):
    assert upward_imports(line, "whichroom.sources", "sources")


def public_callables():
    for name in whichroom.__all__:
        exported = getattr(whichroom, name)
        if inspect.isfunction(exported) or name in ("Recognizer", "Tracker"):
            yield exported
        if name in ("Recognizer", "Tracker", "RoomMap", "Frame"):
            members = inspect.getmembers(exported, inspect.isroutine)
            yield from (member for member_name, member in members if not member_name.startswith("_"))


@pytest.mark.parametrize("public", list(public_callables()), ids=lambda each: each.__qualname__)
def test_a_public_docstring_covers_every_argument(public):
    for argument in inspect.signature(public).parameters.keys() - {"self"}:
        assert re.search(f"`{argument}`|{argument}: ", public.__doc__ or ""), argument
    assert public.__doc__
