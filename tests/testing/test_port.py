"""The calls of a block of Python, held against a recording."""

import sys
from contextlib import suppress
from unittest import mock

import bare_search
import numpy as np
import pytest
import scipy.sparse
from bare_search import case_of, drawn, save
from recorded import all_cases

import slep
from slep import LeastR, tree_LeastR
from slep.testing import assert_same_calls, read_cases, verify

rng = np.random.default_rng(0)
A, y = rng.standard_normal((20, 9)), rng.standard_normal(20)
TREE = np.array([[1, 4, 1], [5, 9, 1], [1, 9, 1]]).T
OPTS = {"rFlag": 1, "init": 2, "ind": TREE, "maxIter": 500}
LASSO = "LeastR", A, y, 0.5
TREE_LASSO = "tree_LeastR", A, y, 0.2, OPTS


@pytest.fixture
def recording(tmp_path):
    def record(*calls):
        results = [getattr(slep, name)(*arguments) for name, *arguments in calls]
        cases = [
            case_of(name, arguments, result if isinstance(result, tuple) else [result])
            for (name, *arguments), result in zip(calls, results, strict=True)
        ]
        return save(tmp_path / "calls.mat", cases)

    return record


def failure(file, port, **settings):
    with pytest.raises(AssertionError) as caught, assert_same_calls(file, **settings):
        port()
    assert sys.getprofile() is None
    return str(caught.value)


def test_the_same_calls_pass_in_any_form(recording):
    file = recording(LASSO, ("sll_opts", OPTS), TREE_LASSO, ("LogisticR", A, np.sign(y), 0.1))
    with assert_same_calls(file):
        LeastR(scipy.sparse.csr_array(A * (1 + 1e-12)), y[:, None], z=0.5)
        slep.LogisticR(A, y > 0, 0.1, [])
        slep.kFoldCV(2, A, y, 0.1, [], {}, "LeastR")
        tree_LeastR(A.tolist(), y, 0.2, slep.Opts(rFlag=0, init=2), rFlag=1, ind=TREE, maxIter=500)
    assert sys.getprofile() is None


def test_the_recorded_arguments_of_any_function_are_its_own(tmp_path):
    cases = {case.fn: case for case in all_cases() if case.kind == "match"}.values()
    with mock.patch("slep.testing.port.read_cases", return_value=cases), assert_same_calls(""):
        for case in cases:
            getattr(slep, case.fn)(*case.arguments(tmp_path))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"ind": TREE - [[1], [1], [0]]}, "opts.ind differs in 6 entries: at [0, 0] it is 0,"),
        ({"ind": TREE - [[1], [0], [0]]}, "count from 0"),
        ({"ind": TREE.T}, "looks transposed"),
        ({"ind": TREE[:, :2].T}, "has 2 x 3, and MATLAB's has 3 x 3"),
        ({"maxIter": 400}, "opts.maxIter is 400, and MATLAB's is 500"),
        ({"maxIter": None}, "opts.maxIter is 10000"),
        ({"ind": None}, "opts.ind is absent"),
        ({"lambdaMax": 1}, "opts.lambdaMax is 1, and MATLAB's is absent"),
        ({"z": 0.2002}, "z is 0.2002, and MATLAB's is 0.2"),
        ({"A": A.T}, "A has 9 x 20, and MATLAB's has 20 x 9; it looks transposed"),
        ({"A": A.ravel("F").reshape(A.shape)}, 'order="F"'),
        ({"z": "text"}, "z is 'text'"),
    ],
)
def test_the_first_call_with_other_arguments_is_named(change, words, recording):
    def port():
        LeastR(A, y, 0.5)
        tree_LeastR(**{"A": A, "y": y, "z": 0.2, "opts": OPTS} | change)
        LeastR(A, y, 9)

    message = failure(recording(LASSO, TREE_LASSO, LASSO), port)
    assert message.startswith(f"call 1 of tree_LeastR ({__file__}:")
    assert words in message
    assert len(message.splitlines()) == 2


def test_sparse_matrices_and_operators_are_compared(recording):
    sparse = scipy.sparse.csc_array(A)
    file = recording(("LeastR", sparse, y, 0.5))
    for same in (sparse.tocoo(), scipy.sparse.linalg.aslinearoperator(A)):
        with assert_same_calls(file):
            LeastR(same, y, 0.5)
        assert "\n  A " in failure(file, lambda same=same: LeastR(same * 1.001, y, 0.5))


def test_arguments_without_effect_may_differ(recording):
    blocks = {"ind": np.array([0, 4, 9]), "init": 2, "tFlag": 5, "maxIter": 9}
    theirs = blocks | {"q": 2, "x0": A[0], "title": "a", "tol": 1, "nFlag": 0, "mu": A[0]}
    with assert_same_calls(recording(("glLeastR", A, y, 1, theirs), ("eplb", y, 20, 1, 0))):
        slep.glLeastR(A, y, 1, blocks | {"x0": A[1], "title": "b", "rsL2": 3})
        slep.eplb(y, 20, 1, 0.7)


def test_arguments_are_judged_as_they_were_at_the_call(recording):
    B = A.copy()
    with assert_same_calls(recording(LASSO, ("LeastR", 2 * A, y, 0.5))):
        for _ in range(2):
            LeastR(B, y, 0.5)
            B *= 2


def test_a_call_too_many_or_too_few_fails_unless_the_recording_is_at_its_limit(recording):
    def port(count):
        return lambda: [LeastR(A, y, 0.5) for _ in range(count)]

    file = recording(LASSO, LASSO)
    assert "made 1 of 2" in failure(file, port(1))
    assert "made 0 of 2" in failure(file, port(0), limit=2)
    assert "pass limit=2" in failure(file, port(3))
    assert "LeastC" in failure(file, lambda: slep.LeastC(A, y, 1), limit=2)
    with assert_same_calls(file, limit=2):
        port(3)()


def test_a_failure_cannot_be_swallowed_and_other_errors_pass_through(recording):
    def port(z):
        with suppress(Exception):
            LeastR(A, y, z)
        LeastR(A, y, 0.5)

    file = recording(LASSO)
    assert "z is 1," in failure(file, lambda: port(1))
    with assert_same_calls(file):
        port(-1)  # the recorder stores no call that fails
    with pytest.raises(ZeroDivisionError), assert_same_calls(file):
        print(1 / 0)
    with (
        pytest.raises(RuntimeError, match="itself"),
        assert_same_calls(file),
        assert_same_calls(file),
    ):
        pass


def test_a_warm_start_agrees_although_the_call_before_met_a_tie(tmp_path):
    candidates = [drawn("nnLeastR", seed, init=2) for seed in range(80)]
    cases = read_cases(save(tmp_path / "all.mat", candidates))
    first = next(raw for raw, case in zip(candidates, cases, strict=True) if verify(case).ties)
    A, y, z, opts = first["args"][0]
    warm = {"rFlag": 1, "init": 1, "x0": first["out"][0, 0]}
    second = bare_search.recorded("LeastR", A, y, z, warm)

    def port():
        return LeastR(A, y, z, warm, x0=slep.nnLeastR(A, y, z, opts).x).x

    with assert_same_calls(save(tmp_path / "calls.mat", [first, second])):
        x = port()
    assert x == pytest.approx(second["out"][0, 0], abs=1e-9)
    assert x != pytest.approx(port(), abs=1e-6)

    without_funVal = first | {"out": first["out"][:, :1]}
    message = failure(save(tmp_path / "calls.mat", [without_funVal, second]), port)
    assert "opts.x0 differs" in message
    assert "an earlier result may be the cause: calls:nnLeastR" in message
    assert "A tie" in message
