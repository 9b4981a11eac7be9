"""Imports run one way, as docs/architecture.md says."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent

# A part may import itself and the layers below it, but not its neighbours.
LAYERS = [
    "__init__ __main__",
    "cli",
    "workbench",
    "bridge",
    "jobs",
    "estimators plot saved testing",
    "files genetics toolbox",
    "selection",
    "solve",
    "datasets losses penalties",
    "_core",
    "_ext __version__",
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer.split()}
# It answers MATLAB in the name of the package itself.
MAY_IMPORT_THE_PACKAGE = {"bridge"}


def imports():
    """The part of each file, the place of each import of slep in it, and the dotted name."""
    for path in sorted(ROOT.glob("slep/**/*.py")):
        file = path.relative_to(ROOT)
        part = file.parts[1].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if not isinstance(node, ast.Import | ast.ImportFrom):
                continue
            place = f"{file}:{node.lineno}"
            assert not getattr(node, "level", 0), f"{place} has a relative import"
            module = node.module.split(".") if isinstance(node, ast.ImportFrom) else []
            for alias in node.names:
                name = module + alias.name.split(".")
                if name[0] == "slep":
                    yield part, place, name


def is_allowed(part, name):
    if name == ["slep"]:
        return part in MAY_IMPORT_THE_PACKAGE
    # A public name, as in `from slep import fit`, comes from the package at the top.
    return name[1] == part or DEPTH.get(name[1], 0) > DEPTH[part]


def test_each_part_imports_only_from_the_layers_below_it():
    found = list(imports())
    assert {"cli", "jobs", "solve", "toolbox"} <= {part for part, *_ in found}
    assert [place for part, place, name in found if not is_allowed(part, name)] == []


def test_no_module_imports_a_private_name_of_another():
    assert [place for _, place, name in imports() if any(w[0] == "_" for w in name[2:])] == []


def test_jobs_have_no_terminal_and_know_no_flag():
    sources = [path.read_text("utf-8") for path in ROOT.glob("slep/jobs/**/*.py")]
    assert sources
    terminal = r"\b(?:print\(|argparse|tqdm|sys\.(?:exit|std))|--[a-z]"
    assert re.findall(terminal, "\n".join(sources)) == []


def test_only_the_workbench_imports_qt():
    paths = [p for p in ROOT.glob("slep/**/*.py") if re.search("PySide|_qt", p.read_text("utf-8"))]
    assert {path.parent.name for path in paths} == {"workbench"}


def test_compiled_code_imports_only_compiled_code():
    sources = "\n".join(path.read_text("utf-8") for path in ROOT.glob("_ext/**/*.p[xy][dx]"))
    modules = re.findall(r"^\s*(?:from|c?import) (slep(?:\.\w+)?)", sources, re.MULTILINE)
    assert set(modules) == {"slep._ext"}
