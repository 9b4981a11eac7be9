"""The calling habits, for the functions with options that are not in the table of solvers."""

import copy

import numpy as np
import pytest
from habits import forms_of, rejects, spoilt
from numpy.testing import assert_equal
from solvers import NAMED

import slep

A, Y = (np.round(part) for part in NAMED["mcLeastR"].data())
y, labels, z = Y[:, 0], np.where(Y[:, 0] > 0, 1.0, -1), np.array([0.1, 0.3])

# The arguments before the options, a field that changes the result, and the required fields.
CALLS = {
    "accel_grad_mlr": ((A, Y, 9), {"epsilon": 0.5}, {}),
    "accel_grad_mtl": (([A, A[:9]], [y, y[:9]], 9), {"epsilon": 0.5}, {}),
    "accel_grad_mc": ((A.T.reshape(2, 3, -1), labels, 1), {"epsilon": 0.5}, {}),
    "mat_primal": ((A, Y, 30), {"freq": 1}, {}),
    "mat_dual": ((A, Y, 30), {"freq": 1}, {}),
    "sparseInverseCovariance": ((A.T @ A, 1), {"xtol": 99}, {}),
    "pathSolutionLeast": ((A, y, z), {"tol": 99}, {"fName": "LeastR"}),
    "pathSolutionLogistic": ((A, labels, z), {"tol": 99}, {"fName": "LogisticC"}),
}
every = pytest.mark.parametrize("name", CALLS)
paths = pytest.mark.parametrize("name", ["pathSolutionLeast", "pathSolutionLogistic"])


def run(name, arguments=None, **fields):
    usual, _, required = CALLS[name]
    return getattr(slep, name)(*(arguments or usual), required | fields)


def mapped(change, argument):
    return [change(part) for part in argument] if isinstance(argument, list) else change(argument)


@every
def test_every_form_of_opts_is_read_alike(name):
    function, (arguments, field, required) = getattr(slep, name), CALLS[name]
    expected = run(name, **field)
    assert not np.array_equal(expected[0], run(name)[0])
    for opts in forms_of(required | field):
        assert_equal(function(*arguments, opts), expected)
    assert_equal(function(*arguments, **required, **field), expected)


@every
def test_opts_may_be_empty_unless_a_field_is_required(name):
    function, (arguments, _, required) = getattr(slep, name), CALLS[name]
    for opts in [(), (None,), ([],), ({},)]:
        if required:
            with rejects("fName"):
                function(*arguments, *opts)
        else:
            assert_equal(function(*arguments, *opts), run(name))


@every
def test_other_fields_are_ignored_and_other_keywords_refused(name):
    ((field, value),) = CALLS[name][1].items()
    with pytest.warns(UserWarning, match=field) as caught:
        result = run(name, verbose=len, **{field: [], field.upper(): value})
    assert len(caught) == 1
    assert_equal(result, run(name))
    with pytest.raises(TypeError, match="verbose"):
        getattr(slep, name)(*CALLS[name][0], CALLS[name][2], verbose=1)


@every
def test_nothing_is_printed_and_no_input_is_changed(name, capfd):
    arguments = copy.deepcopy(CALLS[name][0])
    run(name, arguments)
    assert_equal(arguments, CALLS[name][0])
    assert capfd.readouterr() == ("", "")


@every
@pytest.mark.parametrize("kind", [np.float32, np.int32])
def test_data_is_converted_to_double(name, kind):
    *data, last = CALLS[name][0]
    converted = [mapped(lambda part: part.astype(kind), argument) for argument in data]
    assert_equal(run(name, [*converted, last]), run(name))


@every
@pytest.mark.parametrize("bad", [np.nan, np.inf, 1j])
def test_entries_that_are_not_finite_and_real_are_rejected_by_name(name, bad):
    usual = CALLS[name][0]
    names = ["S", "lambda"] if len(usual) == 2 else ["A", "y|Y", "z|lambda"]
    for place, argument in enumerate(usual):
        arguments = list(usual)
        arguments[place] = mapped(lambda part: spoilt(part, bad), argument)
        with rejects(names[place]):
            run(name, arguments)


@paths
def test_z_of_a_path_may_be_a_row_a_column_or_one_number(name):
    data = CALLS[name][0][:2]
    for shape in [(1, 2), (2, 1)]:
        assert_equal(run(name, [*data, z.reshape(shape)]), run(name))
    assert_equal(run(name, [*data, 0.1]), run(name, [*data, [0.1]]))
    for bad in ([], np.full((2, 2), 0.1), [0.1, -1]):
        with rejects("z"):
            run(name, [*data, bad])


@paths
@pytest.mark.parametrize("fName", ["leastr", "tree_LeastR", 3])
def test_a_path_rejects_other_solvers(name, fName):
    with rejects("fName"):
        run(name, fName=fName)
