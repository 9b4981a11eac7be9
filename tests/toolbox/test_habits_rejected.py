"""Input that is rejected, and its valid neighbours, for all solvers at once."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from habits import SHORT, assert_same, each, every, logistic, rejects, spoilt, start
from numpy.testing import assert_array_equal
from solvers import K, M, N

# Rejected input.


@every
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, 1j])
def test_entries_that_are_not_finite_and_real_are_rejected_by_name(solver, bad):
    A, y = solver.data()
    cases = [
        ("A", {"A": spoilt(A, bad)}),
        ("A", {"A": np.asfortranarray(spoilt(A, bad)), "init": 2}),
        ("A", {"A": scipy.sparse.csr_array(spoilt(A, bad))}),
        ("y", {"y": spoilt(y, bad)}),
        ("z|lambda[12]", {"z": spoilt(solver.z, bad)}),
        ("x0", {"x0": spoilt(start(solver), bad), "init": 1}),
        *((name, {name: spoilt(value, bad)}) for name, value in solver.required.items()),
    ]
    if solver.logistic:
        cases.append(("c0", {"c0": spoilt(np.zeros(solver.k), bad)}))
    if solver.name != "teslaLeastLogistic":
        cases += [(name, {name: spoilt(np.ones(N), bad), "nFlag": 1}) for name in ("mu", "nu")]
    for name, arguments in cases:
        with rejects(name):
            solver(**arguments)


@every
def test_wrong_sizes_are_rejected_by_name(solver):
    A, y = solver.data()
    cases = [
        ("y", {"y": y[1:]}),
        ("A", {"A": A[:, :, None] * [1, 1]}),
        ("A", {"A": "data.mat"}),
        ("x0", {"x0": start(solver)[1:], "init": 1}),
        ("z|lambda1", {"z": -np.array(solver.z)}),
    ]
    if not solver.has("tesla"):
        cases.append(("z", {"z": [0.1, 0.1] if np.ndim(solver.z) == 0 else 0.1}))
    if solver.k > 1:
        cases.append(("x0", {"x0": start(solver).T, "init": 1}))
    if solver.logistic:
        cases.append(("c0", {"c0": np.zeros(solver.k + 1)}))
    if solver.name != "teslaLeastLogistic":
        cases += [("mu", {"mu": np.ones(M), "nFlag": 2}), ("nu", {"nu": np.ones(N), "nFlag": 2})]
    for name, arguments in cases:
        with rejects(name):
            solver(**arguments)


@each(lambda solver: np.ndim(solver.z) == 1 and not solver.has("tesla"))
def test_entries_of_z_after_the_second_are_not_read(solver):
    assert_same(solver(z=[*solver.z, -5]), solver(), 0)


@logistic
def test_other_labels_are_rejected_with_advice(solver):
    y = solver.data()[1]
    for labels in ((y + 3) / 2, spoilt(y, 0), y / 2, (y - 1) / 2):
        with pytest.raises(ValueError, match=r"y == |column per class"):
            solver(y=labels)


@logistic
def test_one_class_is_rejected_in_any_task_or_column(solver):
    y = solver.data()[1]
    y[{"single": np.s_[:], "mt": np.s_[8:18], "mc": np.s_[:, 1]}[solver.layout]] = 1
    for init in (0, 2):
        with rejects({"single": "class", "mt": "task", "mc": "column"}[solver.layout]):
            solver(y=y, init=init)


# Boundaries and tables.


def boundary_field(solver):
    fields = [name for name in ("ind", "ind1") if np.ndim(solver.required.get(name)) == 1]
    return fields[0] if fields else None


def table_field(solver):
    return next((name for name, value in solver.required.items() if np.ndim(value) == 2), None)


@each(boundary_field)
def test_bad_boundaries_are_rejected(solver):
    name = boundary_field(solver)
    _, a, b, end = solver.required[name]
    for cuts in [
        [1, a, b, end],
        [0, b, a, end],
        [0, a, b, end - 1],
        [0, a, b, end + 1],
        [0, a, end + 9, end],
        [0, -1, b, end],
        [0, a + 0.5, b, end],
        [end],
    ]:
        with rejects(name):
            solver(**{name: cuts})


@each(boundary_field)
def test_an_empty_block_is_fine_unless_it_is_a_logistic_task(solver):
    name = boundary_field(solver)
    end = solver.required[name][-1]
    if solver.layout == "single":
        fit = solver(ind=[0, 2, 2, 4, 6], init=2, **SHORT)
        assert_same(fit, solver(ind=range(0, 7, 2), init=2, **SHORT))
    elif solver.logistic:
        with rejects(f"task|{name}"):
            solver(**{name: [0, 10, 10, end]})
    else:
        assert not solver(ind=[0, 10, 10, end]).x[:, 1].any()


@each(table_field)
def test_bad_tables_are_rejected(solver):
    name = table_field(solver)
    table = solver.required[name]
    first, last, _ = table[:, -1]
    columns = [(0, last, 1), (first, 99, 1), (first + 0.5, last, 1), (3, 1, 1), (first, last, -1)]
    tables = [np.c_[table, column] for column in [*columns, (-1, -1, 1)]]
    for bad in [*tables, table[:2], np.c_[table, table].T]:
        with rejects(name):
            solver(**{name: bad})


@each(table_field)
def test_nodes_may_come_in_any_order_and_be_empty(solver):
    name = table_field(solver)
    table = solver.required[name]
    leaves = int(table[0, 0] < 0)
    other = np.c_[table[:, :leaves], (2, 1, 1), table[:, leaves:][:, ::-1]]
    assert_same(solver(**{name: other}, **SHORT), solver(**SHORT), 1e-6)


@each(lambda solver: table_field(solver) and not solver.has("overlapping"))
def test_overlapping_nodes_are_referred_to_their_solver(solver):
    with rejects("overlapping_LeastR"):
        solver(**{table_field(solver): [[1, 2], [2, 3], [1, 1]]})


@each(lambda solver: solver.has("tree", "overlapping"))
def test_a_bad_G_is_rejected(solver):
    G = solver.required.get("G", np.arange(1, 1 + (N if solver.k == 1 else K)))
    for entry in (0, 99, 1.5, np.nan):
        with rejects("G"):
            solver(G=spoilt(G, entry))


@each(lambda solver: solver.has("tree"))
def test_an_unpenalised_coordinate_is_fine_until_lambda_max_is_needed(solver):
    tree = {table_field(solver): [[1], [2], [1]]}
    x = solver(z=1e8, **tree, **SHORT).x
    assert_array_equal(x.reshape(N, -1).any(axis=int(solver.k == 1))[:3], [False, False, True])
    with pytest.raises(ValueError, match=r"\w"):
        solver(z=0.5, rFlag=1, **tree)


@each(lambda solver: solver.has("tree"))
def test_a_query_returns_the_scale_that_a_ratio_uses(solver):
    query = solver(lambdaMax=-1, mFlag=1, x0="unread", init=1)
    assert len(set(query)) == 1
    assert_same(solver(z=0.3 * query.x, **SHORT), solver(z=0.3, rFlag=1, **SHORT))
    assert_same(solver(z=solver.z / 4, rFlag=1, lambdaMax=4, **SHORT), solver(**SHORT))
    with rejects("lambdaMax"):
        solver(lambdaMax=-2)


@each(lambda solver: solver.name[:2] in ("gl", "mt", "mc"))
def test_a_q_that_a_solver_lacks_is_rejected(solver):
    for q in (0.5, np.nan, *[1, np.inf] * solver.constrained, *[3] * solver.has("sg")):
        with rejects("q"):
            solver(q=q)
