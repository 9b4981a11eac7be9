"""Every snippet runs, the links are current, and the reference is complete."""

import re
import shlex
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name

import matplotlib
import pytest

from slep._core.names import SUBPACKAGES
from slep.cli import main

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("docs/reference/*.md")])
# On these pages, a block of text is exactly what the code above it prints.
TUTORIALS = [
    ROOT / "docs" / f"{name}.md"
    for name in ("start-script", "start-table", "start-genotypes", "choosing", "mathematics")
]


def label(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def snippets(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if snippets(page) and page not in TUTORIALS], ids=label
)
def test_the_snippets_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    matplotlib.use("Agg")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for snippet in snippets(page):
        exec(compile(snippet, page.name, "exec"), names)


@pytest.mark.parametrize("page", TUTORIALS, ids=label)
def test_a_tutorial_runs_and_prints_what_it_shows(page, tmp_path, monkeypatch, capsys):
    matplotlib.use("Agg")
    monkeypatch.chdir(tmp_path)
    names = {}
    for (kind, code), (next_kind, shown) in pairwise([*blocks(page), ("", "")]):
        if kind == "python":
            exec(compile(code, page.name, "exec"), names)
            assert capsys.readouterr().out == (shown if next_kind == "text" else "")
        elif kind == "sh":
            for line in code.splitlines():
                assert main(shlex.split(line)[1:]) == 0, line


def test_the_first_matlab_script_prints_what_its_page_shows(octave):
    (_, script), (_, shown), *_ = blocks(ROOT / "docs" / "start-script.md")
    assert octave(script).split() == shown.split()


@pytest.mark.parametrize("page", PAGES, ids=label)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_files_that_the_architecture_names_exist():
    names = re.findall(r"`(\w[\w/]*/\w+\.(py|pyx|pxd))`", prose(ROOT / "docs" / "architecture.md"))
    assert len(names) > 30
    for name, suffix in names:
        assert (ROOT / name).exists() or (
            ROOT / ("slep" if suffix == "py" else "_ext") / name
        ).exists()


def listed_names():
    for page in ROOT.glob("docs/reference/*.md"):
        text = page.read_text("utf-8")
        for module, names in re.findall(r"currentmodule:: (\S+)\n.*?\n\n(.*?)```", text, re.S):
            yield from (f"{module}.{name}" for name in names.split())


@pytest.mark.parametrize("module", ["slep", *(f"slep.{name}" for name in SUBPACKAGES)])
def test_the_reference_has_every_public_name(module):
    listed = list(map(resolve_name, listed_names()))
    text = "".join(map(prose, ROOT.glob("docs/reference/*.md")))
    for name in resolve_name(module).__all__:
        value = resolve_name(f"{module}:{name}")
        # A constant has no docstring, so a page describes it.
        assert listed.count(value) == 1 if callable(value) else f"`{name}`" in text, name
