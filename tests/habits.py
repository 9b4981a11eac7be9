"""What the tests of calling habits share."""

import io
from collections import namedtuple
from types import MappingProxyType, SimpleNamespace

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_allclose
from solvers import SOLVERS, N

import slep

SHORT = {"tFlag": 5, "maxIter": 6}


def each(condition=lambda solver: True):
    return pytest.mark.parametrize("solver", [s for s in SOLVERS if condition(s)], ids=str)


every = each()
logistic = each(lambda solver: solver.logistic)
squares = each(lambda solver: not solver.logistic)
normalising = each(lambda solver: solver.name != "teslaLeastLogistic")
with_ratio = each(lambda solver: not solver.constrained and solver.name != "teslaLeastLogistic")


def assert_same(got, expected, tol=1e-10):
    for name in ("x", "c", "funVal"):
        if hasattr(expected, name):
            assert_allclose(
                np.ravel(getattr(got, name)), np.ravel(getattr(expected, name)), tol, tol
            )


def rejects(name):
    return pytest.raises(ValueError, match=rf"\b({name})\b")


def spoilt(array, value):
    array = np.array(array, np.result_type(np.asarray(array), value))
    array.flat[-1] = value
    return array


def start(solver):
    return np.linspace(0.3, 0.01, N * solver.k).reshape(N, solver.k)


def through_mat_file(fields, **settings):
    file = io.BytesIO()
    scipy.io.savemat(file, {"opts": fields})
    return scipy.io.loadmat(file, **settings)["opts"]


def forms_of(fields):
    """The same options in every form that is accepted."""
    return [
        slep.Opts(**fields),
        SimpleNamespace(**fields),
        MappingProxyType(fields),
        type("Settings", (), fields)(),
        namedtuple("Settings", fields)(**fields),
        {name: np.array(value) for name, value in fields.items()},
        through_mat_file(fields),
        through_mat_file(fields, squeeze_me=True),
        through_mat_file(fields, struct_as_record=False),
        through_mat_file(fields, struct_as_record=False, squeeze_me=True),
        through_mat_file(fields, simplify_cells=True),
        through_mat_file(fields, matlab_compatible=True),
    ]
