import ast

from tools.data import ROOT

# A layer may import its own row and the rows below.
LAYERS = [
    {"__init__", "__main__", "cli", "plots", "ros", "web", "cluster"},
    {"learning", "explanation", "tracker", "bundling"},
    {"recognizer"},
    {"sources", "tracking"},
    {"recognition"},
    {"encoder", "taxonomy"},
    {"arrays", "errors", "parallel", "progress", "storage", "textfiles"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def test_imports_point_down():
    package = ROOT / "src/whichroom"
    for path in package.rglob("*.py"):
        own = DEPTH[path.relative_to(package).parts[0].removesuffix(".py")]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("whichroom"):
                assert DEPTH[[*node.module.split("."), "__init__"][1]] >= own, f"{path} imports {node.module}"
