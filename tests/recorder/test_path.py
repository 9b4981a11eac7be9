"""The recorder stays first on the path, and leaves it as the script made it."""

import pytest

CHANGES = {
    "addpath": "addpath(SLEP());",
    "a tree with the recorder": "addpath(genpath(tree()));",
    "a tree with the wrappers": "addpath(SLEP(), fileparts(which('savepath')));",
    "at the end": "addpath(SLEP(), '-end');",
    "only if missing": "if ~exist('LeastR', 'file'), addpath(SLEP()); end;",
    "path": "path(SLEP(), path);",
    "a saved path": "old = addpath(SLEP()); path(old); path([SLEP(), pathsep, old]);",
    "rmpath": "addpath(SLEP()); rmpath(SLEP()); assert(~exist('LeastR')); addpath(SLEP());",
    "restoredefaultpath": "restoredefaultpath; clear all; addpath(SLEP());",
    "clear": "addpath(SLEP()); clear all; clear functions; clear classes; clear global; rehash;",
    "cd": "addpath(SLEP()); cd(tree());",
    "a failed addpath": "try, addpath(SLEP(), 1, 2, 3); end, addpath(SLEP());",
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_calls_are_recorded_around_a_change(change, record, tree):
    script = f"{change} LeastR(1, 1, 1); eplb(1, 1, 1, 0);\n"
    done = record(script * 2, before="")
    assert done.names == ["LeastR", "eplb"] * 2
    assert done.cases[-1]["source"] == str(tree / "SLEP" / "kernels" / "eplb.mex")
    assert "do not reach the recorder" not in done.warned


def test_off_leaves_the_path_of_the_script_and_no_folder(run, tmp_path):
    run("""
        old = path; addpath(SLEP()); expected = path; path(old);
        slep_record('calls.mat');
        assert(path, old);
        addpath(SLEP()); LeastR(A, y, 1);
        wrappers = fileparts(which('LeastR'));
        savepath('saved.m');
        slep_record('off');
        assert(path, expected);
        assert(~exist(wrappers, 'dir') && isempty(strfind(fileread('saved.m'), wrappers)));
        """)
    assert {file.name for file in tmp_path.iterdir()} == {"calls.mat", "saved.m"}


def test_the_recorder_can_start_from_its_own_folder(run):
    done = run("""
        here = pwd; home = fileparts(which('slep_record')); rmpath(home); addpath(SLEP());
        expected = path;
        cd(home); slep_record([here, '/calls.mat']); cd(here);
        LeastR(A, y, 1);
        slep_record('off');
        assert(path, expected);
        """)
    assert done.names == ["LeastR"]


def test_folders_named_as_functions_and_a_linked_tempdir_do_no_harm(record, tmp_path, monkeypatch):
    for name in ("eplb", "flsa", "tmp"):
        (tmp_path / name).mkdir()
    (tmp_path / "link").symlink_to("tmp")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "link"))
    done = record("eplb(1, 1, 1, 0);")
    assert done.names == ["eplb"]
    assert "warning" not in done.warned
    assert not list((tmp_path / "tmp").iterdir())


def test_each_case_names_the_copy_that_answered(record, tmp_path):
    (tmp_path / "fork").mkdir()
    (tmp_path / "fork" / "nnLeastR.m").write_text("function x = nnLeastR(varargin)\nx = -1;\nend")
    done = record("""
        nnLeastR(A, y, 1); addpath([pwd, '/fork']);
        nnLeastR(A, y, 2); rmpath([pwd, '/fork']);
        nnLeastR(A, y, 3);
        """)
    assert [case["out"][0].item() for case in done.cases] == [1, -1, 3]
    assert ["fork" in case["source"].split("/") for case in done.cases] == [False, True, False]
    assert done.printed.count("nnLeastR.m") == 2


def test_a_copy_in_the_current_folder_is_named(record, tmp_path):
    (tmp_path / "LeastR.m").write_text("function x = LeastR(varargin)\nx = -1;\nend")
    done = record("assert(LeastR(A, y, 1), -1);")
    assert done.warned.count(f"do not reach the recorder: LeastR ({tmp_path / 'LeastR.m'})") == 2
    assert "No call of SLEP was recorded" in done.warned


def test_a_change_that_passes_the_wrappers_is_reported_and_can_be_mended(record):
    script = "builtin('addpath', SLEP()); LeastR(A, y, 1);"
    assert "do not reach the recorder" in record(script).warned
    done = record(f"{script} slep_record('resume'); LeastR(A, y, 2);")
    assert [case["args"][2].item() for case in done.cases] == [2]
    assert "warning" not in done.warned


def test_a_worker_that_inherits_the_path_reaches_slep(record):
    done = record("""
        setenv('INHERITED', builtin('path'));
        [~, printed] = system(['octave-cli --quiet --norc --eval ', ...
            '"path(getenv(''INHERITED'')); disp(which(''LeastR'')); disp(LeastR(2, 3, 1))"']);
        assert(strsplit(printed, char(10))(1:2), {which('LeastR'), '7'});
        eplb(1, 1, 1, 0);
        """)
    assert done.names == ["eplb"]
