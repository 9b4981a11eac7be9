"""Reading recordings, and what the command, the job and MATLAB's function make of them."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from bare_search import case_of, cells, save
from recorded import cases_of

import slep
from slep import jobs
from slep.cli import main
from slep.testing import Outcome, assert_matches, assert_verified, read_cases, verify, verify_file

TIES = str(Path(__file__).with_name("ties.mat"))
A = np.random.default_rng(0).integers(0, 2, (12, 5)) * 1.0
y = A[:, 0] - A[:, 1]
GOOD = case_of("LeastR", ["@A", y, 0.1], slep.LeastR(A, y, 0.1))
BAD = GOOD | {"name": "changed", "out": cells([np.ones(5)])}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "a user's $calls é.mat"


@pytest.mark.parametrize("form", [np.float32, np.int16, np.bool_, scipy.sparse.csc_array])
def test_arguments_keep_their_type_and_are_shared_until_the_call(form, file):
    first, second = read_cases(save(file, [GOOD, GOOD], A=form(A)))
    assert first.args[0] is second.args[0] is not first.arguments(file.parent)[0]
    assert first.args[0].dtype == form(A).dtype
    assert verify(first).outcome is Outcome.SAME


def test_text_files_and_operators_are_decoded(file):
    J = np.array([1.0, 4, 2])
    operator = {"partialDCT": {"n": 6.0, "m": 3.0, "J": "@J", "adjoint": 1.0}}
    texts = ["text:@A", "text:text:a", "text:file:b", "file:c", {"name": "file:d"}, operator]
    (case,) = read_cases(save(file, [case_of("LeastR", texts, [1])], J=J))
    *plain, first, second, transposed = case.arguments(file.parent)
    assert plain == ["@A", "text:a", "file:b"]
    assert [Path(path).read_text() for path in (first, second["name"])] == ["c", "d"]
    np.testing.assert_array_equal(transposed @ J, slep.partialDCT(6, 3, J).T @ J)


@pytest.mark.parametrize(
    ("cases", "words"),
    [
        ([], "holds no calls"),
        ([1.0], "not a struct"),
        ([{"name": "a"}], "no field fn"),
        ([GOOD | {"kind": "other"}], "as kind match"),
        ([GOOD | {"fn": 3.0}], "text as name and fn"),
        ([GOOD | {"args": 3.0}], "args of LeastR is not a cell"),
        ([GOOD | {"args": cells(["@B"])}], "data.B"),
        ([GOOD | {"args": cells(["@circle"])}], "data.circle"),
        ([GOOD | {"args": cells([{"partialDCT": 1.0}])}], "partialDCT needs"),
        ([GOOD | {"out": cells([])}], "has no outputs"),
        ([GOOD | {"tol": 1.0}], "tol of LeastR"),
        ([GOOD | {"tol": "tight"}], "tol of LeastR"),
        ([GOOD | {"inner": 1.0}], "inner of LeastR"),
    ],
)
def test_a_damaged_recording_is_refused(cases, words, file):
    with pytest.raises(ValueError, match=words):
        read_cases(save(file, cases, A=A, circle="@circle"))


def test_the_command_refuses_in_one_line_what_is_no_recording(file, capsys):
    whole = save(file, [GOOD], A=A).read_bytes()
    for write, words in [
        (lambda: scipy.io.savemat(file, {"A": A}), "is not a recording"),
        (lambda: file.write_bytes(whole[:-200]), "cannot be read"),
        (lambda: file.write_text("# Created by Octave\n" * 9), "save -v7"),
        (lambda: file.write_text(""), "is empty"),
        (lambda: save(file, []), "holds no calls"),
        (file.unlink, "No such file"),
    ]:
        write()
        assert main(["verify", TIES, str(file)]) == 1
        printed = capsys.readouterr()
        (message,) = printed.err.splitlines()
        assert words in message
        assert file.name in message
        assert not printed.out
    assert main(["verify", str(file.parent)]) == 1
    assert "holds no .mat file" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"fn": "fit"}, "slep has no function"),
        ({"out": cells([1.0] * 4)}, "it has 4 outputs"),
        ({"out": cells(["text"])}, "MATLAB's is 'text'"),
        ({"kind": "error"}, "must reject"),
        ({"kind": "corrected", "out": BAD["out"]}, "x is off by"),
        ({"kind": "error", "args": cells([])}, "slep rejects"),  # but not with a ValueError
    ],
)
def test_the_assertion_explains_itself(change, words, file):
    (case,) = read_cases(save(file, [GOOD | {"source": "/my/LeastR.m"} | change], A=A))
    with pytest.raises(AssertionError, match=rf"(?s): different\n.*{words}.*/my/LeastR.m"):
        assert_verified(case)


def test_a_chosen_tolerance_holds_and_a_general_one_is_at_least_the_usual():
    case = cases_of("LeastR")[0]
    case = replace(case, out=[case.out[0] * (1 + 1e-8), *case.out[1:]])
    assert not verify(case).passed
    assert verify(replace(case, source="LeastR.m")).passed
    assert not verify(replace(case, source="LeastR.m"), tol=1e-9).passed


def test_the_output_is_short_for_agreeing_calls_and_clear_for_one_that_is_not(file, capsys):
    assert main(["verify", str(save(file, [GOOD] * 300, A=A))]) == 0
    assert capsys.readouterr().out == "300 calls: 300 same, 0 same after ties, 0 different\n"
    assert main(["verify", TIES]) == 0
    assert capsys.readouterr().out.endswith("16 calls: 4 same, 12 same after ties, 0 different\n")
    assert main(["verify", str(save(file, [GOOD, BAD, GOOD], A=A))]) == 1
    printed = capsys.readouterr().out
    text, (failure,) = verify_file(file)
    assert printed == f"{text}\n"
    assert printed.startswith(failure)
    assert ":changed (LeastR): different\n  x is off by" in failure
    assert main(["verify", str(file), "--tol", "2"]) == 0


def test_many_differences_do_not_hide_a_rare_one(file):
    text, failures = verify_file(save(file, [BAD] * 30 + [BAD | {"fn": "LeastC"}], A=A))
    assert len(failures) == 31
    assert text.count("): different") == 10
    assert "(LeastC): different" in text
    assert "not shown: 21" in text


def test_the_job_gives_a_verdict_per_call(file):
    result = jobs.run(jobs.VerifyJob([save(file, [GOOD, BAD], A=A)]))
    assert [verdict.passed for verdict in result.value] == [True, False]
    assert list(result.table()["verdict"]) == ["same", "different"]
    with pytest.raises(ValueError, match="no recording is named"):
        jobs.run(jobs.VerifyJob([]))


def test_the_command_needs_only_numpy_and_scipy():
    extras = [
        "pytest",
        "sklearn",
        "matplotlib",
        "joblib",
        "threadpoolctl",
        "tqdm",
        "pandas",
        "h5py",
    ]
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({extras}))\n"
        f"from slep.cli import main; sys.exit(main(['verify', {TIES!r}]))"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_a_result_matches_a_variable_whatever_its_shape(file):
    result = slep.LeastR(A, y, 0.1)
    variables = {"row": y[None], "column": y[:, None], "sparse": scipy.sparse.csc_array(A)}
    variables |= {"res": result._asdict(), "cell": cells([y, "a"]), "gaps": [np.nan, np.inf, 1]}
    scipy.io.savemat(file, variables | {"tiny": 1e-8 * y, "none": np.empty((0, 0)), "c": 2.0})
    for ours, name in [
        *((ours, name) for ours in (y, y[:, None], list(y)) for name in ("row", "column")),
        (A, "sparse"),
        (result, "res"),
        (result.x, "res.x"),
        ([y, "a"], "cell"),
        ([np.nan, np.inf, 1], "gaps"),
        ([], "none"),
        (2, "c"),
    ]:
        assert_matches(ours, file, name)
    for ours, name, words in [
        (y * 1.001, "row", "off by 0.001"),
        (y * 1.001e-8, "tiny", "off by 0.001"),
        (y[1:], "column", "has 11 entries, and MATLAB's has 12"),
        (A.T, "sparse", "transposed"),
        (result, "res.x", "pick one"),
        ({"x": result.x}, "res", "no field funVal"),
        ([y], "cell", "not a list of 2"),
        ([0, np.inf, 1], "gaps", "MATLAB's is nan"),
        (None, "c", "MATLAB's is"),
    ]:
        with pytest.raises(AssertionError, match=words):
            assert_matches(ours, file, name)
    assert_matches(y * 1.001, file, "row", tol=0.01)
    for name in ("x", "res.c", "c.x"):
        with pytest.raises(ValueError, match="has no"):
            assert_matches(y, file, name)
