"""The text of matlab_recorder/."""

import pytest
from bridge import test_generate as compat

from slep.bridge import generate_recorder


def test_the_table_is_not_stale():
    message = "run python -m slep.bridge.generate_recorder"
    assert generate_recorder.TABLE.read_text("utf-8") == generate_recorder.source(), message


@pytest.fixture
def recorder():
    return generate_recorder.TABLE.parent.parent


@pytest.fixture
def wrappers(record, tmp_path):
    (tmp_path / "wrappers").mkdir()
    record("copyfile(which('LeastR'), 'wrappers');")
    assert "slep_record_call" in (tmp_path / "wrappers" / "LeastR.m").read_text("utf-8")
    return tmp_path / "wrappers"


@pytest.mark.parametrize("folder", ["recorder", "wrappers"])
def test_the_files_pass_the_lint_of_matlab_compat(folder, request, monkeypatch):
    monkeypatch.setattr(compat, "MATLAB_COMPAT", request.getfixturevalue(folder))
    compat.test_a_matlab_linter_finds_nothing()
    compat.test_no_file_uses_what_the_linter_cannot_see_but_only_octave_has()
