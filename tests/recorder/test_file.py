"""Nothing is lost when a script fails, and no file is destroyed."""

import signal
import subprocess

import pytest

START = "addpath(SLEP()); slep_record('calls.mat'); LeastR(A, y, 1); LeastR(A, y, 2);"


def files_in(folder):
    return {file.name for file in folder.iterdir()}


@pytest.mark.parametrize(
    ("ending", "fails"), [("LeastR(A, y, -1);", True), ("clear all; exit(3);", True), ("", False)]
)
def test_a_script_that_ends_without_off_loses_nothing(ending, fails, run, tmp_path):
    assert run(START + ending, fails).names == ["LeastR"] * 2
    assert files_in(tmp_path) == {"calls.mat"}


def test_ctrl_c_inside_a_solver_loses_nothing(command, run, tmp_path):
    inside = "@() eval('disp(1); fflush(stdout); pause(50);')"
    script = f"""{START}
        unwind_protect, LeastR(A, y, 3, struct('inside', {inside}));
        unwind_protect_cleanup, eplb(1, 1, 1, 0); end"""
    with subprocess.Popen(command(script), cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert b"Recorded in" in process.communicate(timeout=40)[0]
    assert run("").names == ["LeastR", "LeastR", "eplb"]


def test_the_calls_before_a_crash_can_be_recovered(run, tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    run(START + "kill(getpid(), 9);", fails=True)
    assert "slep_record('recover'" in run(START, fails=True).warned
    assert run("slep_record('recover', 'calls.mat');").names == ["LeastR"] * 2
    assert files_in(tmp_path) == {"calls.mat", "tmp"}


def test_only_off_replaces_a_file_and_it_keeps_the_old_one(run, record, tmp_path):
    file = tmp_path / "calls.mat"
    file.write_text("earlier")
    assert "No call of SLEP was recorded" in record("").warned
    for _ in range(2):
        done = run(START + "error('stop');", fails=True)
    assert file.read_text() == "earlier"
    assert len(done.contents("calls_unfinished2.mat")[1]) == 2
    assert record("eplb(1, 1, 1, 0);").names == ["eplb"]
    assert (tmp_path / "calls.mat.old").read_text() == "earlier"
    assert len(files_in(tmp_path)) == 4


def test_a_second_start_ends_the_first_recording(run):
    done = run(f"""{START}
        slep_record('second.mat'); eplb(y, 1, 1, 0); slep_record('off');
        slep_record('third.mat'); nnLeastR(A, y, 1);""")
    assert done.names == ["LeastR"] * 2
    data, [case] = done.contents("second.mat")
    assert (list(data), case["name"]) == (["array1"], "eplb_1")
    assert done.contents("third.mat")[1][0]["fn"] == "nnLeastR"


def test_the_name_of_the_file_stays_text(run, tmp_path):
    done = run("""addpath(SLEP());
        for k = 1:2
            slep_record('-it''s $HOME [1]* 5%d "é".mat'); LeastR(A, y, k); slep_record('off');
        end""")
    name = '-it\'s $HOME [1]* 5%d "é".mat'
    assert files_in(tmp_path) == {name, f"{name}.old"}
    assert done.contents(name)[1][0]["args"][2] == 2


def test_bad_commands_fail_at_once_and_change_nothing(run, tmp_path):
    (tmp_path / "folder.mat").mkdir()
    refusals = {
        "": "Give slep_record the name",
        "'off'": "No recording is running",
        "'resume'": "No recording is running",
        "'stop'": "ends in .mat",
        "3": "ends in .mat",
        "'recover', 'calls.mat'": "nothing to recover",
        "'missing/calls.mat'": "its folder does not exist",
        "'folder.mat'": "it is a folder",
        # No folder can be made under a name this long, whoever runs the test.
        "[repmat('a', 1, 251), '.mat']": "Cannot write",
        "'calls.mat', 'limit'": "The options are",
        "'calls.mat', 'calls', 3": "The options are",
        "'calls.mat', 'limit', 0": "above 0",
        "'calls.mat', 'limit', NaN": "above 0",
        "'calls.mat', 'limit', 2.5": "whole number",
        "'calls.mat', 'megabytes', 3000": "at most 2000",
    }
    script = "".join(f"try, slep_record({args}); catch, disp(lasterr); end\n" for args in refusals)
    messages = run(f"old = path; {script} assert(path, old);").printed.splitlines()
    for words, message in zip(refusals.values(), messages, strict=True):
        assert words in message
    assert files_in(tmp_path) == {"folder.mat"}


def test_a_call_that_is_too_large_is_left_out_with_a_warning(record):
    done = record(
        "LeastR(ones(30, 500), y, 1); LeastR(A, y, 2); LeastR(A, y, 3);", ", 'megabytes', 0.1"
    )
    assert [case["args"][2].item() for case in done.cases] == [2, 3]
    assert len(done.data) == 2
    assert "Calls of LeastR were not stored: the file would be larger" in done.warned


def test_a_call_that_cannot_be_written_does_not_stop_the_script(record):
    done = record("""
        rename('calls.mat.parts', 'away'); lasterr('earlier');
        LeastR(A, y, 1); assert(lasterr, 'earlier');
        rename('away', 'calls.mat.parts'); LeastR(A, y, 2);
        """)
    assert [case["args"][:2] for case in done.cases] == [["@array1", "@array2"]]
    assert len(done.data) == 2
    assert "Calls of LeastR were not stored" in done.warned
