"""How scripts pass options and read outputs, for all solvers at once."""

import copy
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from habits import (
    SHORT,
    assert_same,
    each,
    every,
    forms_of,
    rejects,
    start,
    with_ratio,
)
from numpy.testing import assert_equal
from solvers import K, N

import slep

# The forms of opts.


@every
def test_every_form_of_opts_is_read_alike(solver):
    fields = solver.required | SHORT | {"init": 1, "x0": start(solver), "tol": []}
    expected = solver(**fields)
    assert len(expected.funVal) == 6
    for opts in [*forms_of(fields), slep.sll_opts(fields)]:
        assert_same(solver.call(*solver.data(), solver.z, opts), expected, 0)
    assert_same(solver.call(*solver.data(), solver.z, **fields), expected, 0)
    assert_same(solver.call(*solver.data(), solver.z, {"maxIter": 2}, **fields), expected, 0)


@every
def test_opts_may_be_empty_unless_a_field_is_required(solver):
    for opts in [(), (None,), ([],), ({},), (np.zeros((0, 0)),), (slep.Opts(),)]:
        if solver.required:
            with rejects("|".join(solver.required)):
                solver.call(*solver.data(), solver.z, *opts)
        else:
            assert_same(solver.call(*solver.data(), solver.z, *opts), solver(), 0)


@each(lambda solver: solver.required)
def test_a_missing_field_is_named(solver):
    for name in solver.required:
        with rejects(name):
            solver(**{name: []})


@every
def test_foreign_stale_and_empty_fields_are_ignored_silently(solver):
    foreign = {"verbose": 1, "fName": len, "gind": [{}, "a"], "lambda": np.nan, "lambda_max": 9}
    stale = {"x0": "junk", "c0": np.ones(17), "mu": [np.nan], "nu": np.ones((2, 2))}
    empty = {"maxIter": [], "tol": None, "tFlag": np.zeros((0, 0)), "rsL2": [], "sWeight": ()}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert_same(solver(init=2, **foreign, **stale, **empty), solver(init=2), 0)


@every
def test_fields_of_the_wrong_case_are_ignored_with_one_warning(solver):
    with pytest.warns(UserWarning, match="maxIter.*tFlag") as caught:
        fit = solver(maxiter=1, tflag=5)
    assert len(caught) == 1
    assert caught[0].filename.endswith("solvers.py")
    assert_same(fit, solver(), 0)


@every
def test_a_wrong_keyword_or_a_surplus_argument_is_a_type_error(solver):
    with pytest.raises(TypeError, match="maxiter"):
        solver.call(*solver.data(), solver.z, solver.required, maxiter=3)
    with pytest.raises(TypeError):
        solver.call(*solver.data(), solver.z, solver.required, 1)


@every
def test_limits_and_flags_are_cleaned(solver):
    assert len(solver(tFlag=5, maxIter=3.7).funVal) == 3
    assert len(solver(tFlag=9, maxIter=1).funVal) == 1
    for odd in [{"maxIter": limit} for limit in (0, -2, np.inf, 1e300)] + [
        {"rFlag": 2, "nFlag": 3, "lFlag": -1, "mFlag": 0.5, "init": 7, "tFlag": -1},
        {"init": 1},
    ]:
        assert_same(solver(**odd), solver(), 0)


@with_ratio
def test_true_is_a_flag_and_a_ratio_of_one_is_the_largest_penalty(solver):
    z = np.ones(np.shape(solver.z))
    assert_same(solver(z=z / 4, rFlag=True), solver(z=z / 4, rFlag=1), 0)
    # The scale of the multi-task logistic solvers is not the threshold.
    if not (solver.logistic and solver.layout == "mt"):
        assert np.abs(solver(z=z, rFlag=1, init=2, tFlag=5, maxIter=500).x).max() < 1e-7


@with_ratio
def test_a_ratio_above_one_is_rejected_where_slep_rejects_it(solver):
    z = np.full(np.shape(solver.z), 4.0)
    if solver.has("tree", "overlapping", "glLogisticR"):
        assert np.isfinite(solver(z=z, rFlag=1).x).all()
    else:
        with rejects("z|lambda1"):
            solver(z=z, rFlag=1)


@every
def test_schemes_that_a_solver_lacks_are_rejected_or_ignored(solver):
    if solver.has("nn"):
        assert_same(solver(lFlag=1), solver(), 0)
    elif not (solver.constrained or solver.has("fusedLeastR", "order")):
        with rejects("lFlag"):
            solver(lFlag=1)
    if solver.constrained or solver.has("nn", "mc_sg", "fusedLeastR", "order", "tesla"):
        assert_same(solver(mFlag=1), solver(), 0)
    elif solver.has("sg", "tree", "fused", "overlapping"):
        with rejects("mFlag"):
            solver(mFlag=1)


@every
def test_fields_that_a_solver_does_not_read_may_hold_anything(solver):
    for name, bad in (
        ("rsL2", -1),
        ("rsL2", np.inf),
        ("sWeight", [1, 0]),
        ("sWeight", [1, np.inf]),
    ):
        if any(name in variant for variant in solver.variants):
            with rejects(name):
                solver(**{name: bad})
        else:
            assert_same(solver(**{name: bad}), solver(), 0)


@every
def test_the_warm_start_is_used_as_each_family_says(solver):
    cold, x0 = solver(**SHORT), start(solver)
    assert not np.allclose(solver(x0=x0, init=1, **SHORT).funVal, cold.funVal)
    needs_init = solver.has("tree", "sgLeastR") and not solver.logistic and not solver.has("mc_sg")
    assert np.allclose(solver(x0=x0, **SHORT).funVal, cold.funVal) == needs_init


# Outputs.


@every
def test_outputs_have_the_stated_names_and_shapes(solver):
    fit = solver(**SHORT)
    names = ["x", *["c"] * solver.logistic, "funVal", *["ValueL"] * (not solver.has("nn"))]
    if not solver.has("tesla"):
        assert list(fit._fields) == names + ["res"] * (solver.name == "overlapping_LeastR")
    assert type(fit.x) is np.ndarray
    assert fit.x.shape == ((N,) if solver.layout == "single" else (N, K))
    assert {getattr(fit, name).shape for name in names[1 + solver.logistic :]} == {(6,)}
    if solver.logistic:
        assert isinstance(fit.c, float) if solver.k == 1 else np.shape(fit.c) == (K,)


@each(lambda solver: solver.layout != "mc")
def test_y_may_be_a_row_or_a_column_and_x_follows(solver):
    y, flat = solver.data()[1], solver(**SHORT)
    assert_same(solver(y=y[None], **SHORT), flat, 0)
    column = solver(y=y[:, None], **SHORT)
    assert_same(column, flat, 0)
    assert column.x.shape == (N, solver.k)
    with rejects("y"):
        solver(y=np.c_[y, y])


@each(lambda solver: solver.layout == "mc" and not solver.has("tree"))
def test_a_multi_class_solver_takes_one_response(solver):
    y = solver.data()[1][:, :1]
    assert solver(y=y).x.shape == (N, 1)
    assert solver(y=y[:, 0]).x.shape == (N,)
    assert_same(solver(y=y.T), solver(y=y), 0)


@every
def test_zeros_are_exact(solver):
    z = np.multiply(solver.z, 0.1 if solver.constrained else 6)
    x = solver(z=z, tFlag=5, maxIter=200).x
    assert (x == 0).any()
    assert not ((x != 0) & (np.abs(x) < 1e-10)).any()


@every
def test_nothing_is_printed_and_no_input_is_changed(solver, capfd):
    A, y = solver.data()
    opts = {name: np.array(value, float) for name, value in solver.required.items()}
    opts |= {"x0": start(solver), "c0": np.ones(solver.k), "init": 1, "maxIter": 0}
    if solver.name != "teslaLeastLogistic":
        opts |= {"nFlag": 1, "nu": np.arange(N, dtype=float), "mu": np.ones(N)}
    arguments = [A, (y > 0) * 1.0, np.array(solver.z), opts]
    before = copy.deepcopy(arguments)
    fit = solver.call(*arguments)
    assert_equal(arguments, before)
    assert not np.shares_memory(fit.x, opts["x0"])
    assert capfd.readouterr() == ("", "")


@every
def test_calls_share_no_state(solver):
    first = solver(**SHORT)
    kept = copy.deepcopy(first)
    with ThreadPoolExecutor(3) as pool:
        fits = list(pool.map(lambda limit: solver(tFlag=5, maxIter=limit), [50, 6, 20, 6]))
    for fit in (first, fits[1], fits[3]):
        assert_same(fit, kept, 0)
