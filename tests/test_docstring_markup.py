"""The site shows each docstring as it was typed. The extra `docs` brings docutils."""

import inspect
import runpy
from pathlib import Path

import pytest

import slep
from slep._core.names import SUBPACKAGES

core = pytest.importorskip("docutils.core")
CONVERTER = Path(__file__).parent.parent / "docs" / "_sphinx" / "plain_text.py"
restructured = runpy.run_path(str(CONVERTER))["restructured"]


def parsed(docstring):
    return core.publish_doctree(restructured(docstring), settings_overrides={"halt_level": 2})


def signs(text):
    return "".join(text.split()).replace("`", "").replace(":", "")


@pytest.mark.parametrize("module", [slep, *(getattr(slep, name) for name in SUBPACKAGES)])
def test_no_sign_of_a_public_docstring_is_lost_or_added(module):
    for name in module.__all__:
        if callable(value := getattr(module, name)):
            docstring = inspect.getdoc(value) or ""
            assert signs(parsed(docstring).astext()) == signs(docstring), name


def test_each_form_gets_its_own_element():
    page = parsed("""\
|x| and *coef_ are `code`s.

    ||x||_1  *  2

Options:
    ind (0:5:60): the first
        line: and the second.
    A, y: data.

Returns:
    A path.""")
    kinds = ["paragraph", "literal_block", "rubric", "definition_list", "rubric", "paragraph"]
    assert [part.tagname for part in page] == kinds
    assert [part.astext() for part in page[:2]] == ["|x| and *coef_ are codes.", "||x||_1  *  2"]
    entries = [[part.astext() for part in entry] for entry in page[3]]
    assert entries == [["ind (0:5:60)", "the first line: and the second."], ["A, y", "data."]]
