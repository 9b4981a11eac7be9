"""The bound on the gradient holds for data that is made to break it."""

import numpy as np
import pytest
import scipy.sparse
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.sparse.linalg import aslinearoperator

import slep
from benchmarks.harness import Settings
from benchmarks.toolbox_problems import SOLVERS, problem
from slep import penalties

SHAPES = [(101, 2001), (203, 903), (1301, 131), (130, 4099)]
STORAGES = [np.asfortranarray, np.ascontiguousarray, scipy.sparse.csc_array, scipy.sparse.csr_array]


def near_twins(A, rng):
    half = A.shape[1] // 2
    A[:, -half:] = A[:, :half] + 10.0 ** rng.uniform(-12, -2, half) * A[:, -half:]
    return A


def one_entry_a_column(A, rng):
    return A * (rng.integers(len(A), size=A.shape[1]) == np.arange(len(A))[:, None])


DEFECTS = {
    "near twins": near_twins,
    "one entry a column": one_entry_a_column,
    "low rank": lambda A, rng: A[:, :6] @ A[:6] + 1e-3 * A,
    "heavy tails": lambda A, rng: A / (1e-3 + rng.random(A.shape)),
    "uneven rows": lambda A, rng: A * 10.0 ** rng.uniform(-4, 0, (len(A), 1)),
    "uneven columns": lambda A, rng: A * 10.0 ** -rng.exponential(10, A.shape[1]),
    "far from 0": lambda A, rng: A + 10.0 ** rng.uniform(0, 4),
    "genotypes": lambda A, rng: np.digitize(A, [0.5, 1.5]).astype(float),
    "half zeros": lambda A, rng: A * (rng.random(A.shape) < 0.5),
    "tiny": lambda A, rng: A * 10.0 ** rng.uniform(-150, 0),
    "huge": lambda A, rng: A * 10.0 ** rng.uniform(0, 25),
}


def distance(result, reference):
    """How far apart two runs are, relative to the second."""
    if len(result.funVal) != len(reference.funVal):
        return np.inf
    pairs = (result.x, reference.x), (result.funVal, reference.funVal)
    return max(np.abs(a - b).max() / (np.abs(b).max() or 1) for a, b in pairs)


@pytest.mark.parametrize("storage", STORAGES, ids=["F", "C", "csc", "csr"])
@given(
    name=st.sampled_from(SOLVERS),
    shape=st.sampled_from(SHAPES),
    defects=st.lists(st.sampled_from(list(DEFECTS)), min_size=1, max_size=2, unique=True),
    nFlag=st.sampled_from([0, 1, 2]),
    ratio=st.sampled_from([0.03, 0.3, 0.9, 0.999]),
    seed=st.integers(0, 2**31),
)
def test_skipping_moves_the_iterates_no_more_than_rounding_does(
    storage, name, shape, defects, nFlag, ratio, seed
):
    rng = np.random.default_rng(seed)
    A = rng.standard_normal(shape)
    call = problem(name, A, Settings(seed=seed), 0.01, ratio, 25)
    for defect in defects:
        A = DEFECTS[defect](A, rng)
    nu = np.sqrt(np.mean(A**2, axis=nFlag // 2))
    call = call.but(nFlag=nFlag, mu=A.mean(axis=0), nu=nu, init=rng.choice([0, 2]))
    # Once the objective has settled to rounding, rounding steers the line search too.
    values = call.on(aslinearoperator(A))().funVal
    moving = np.abs(np.diff(values, prepend=np.inf)) > 1e-7 * np.abs(values)
    call = call.but(maxIter=np.append(moving, False).argmin())
    plain = call.on(aslinearoperator(A))()
    noise = max(
        distance(call.on(aslinearoperator(A * (1 + 2e-16 * rng.integers(-4, 5, shape))))(), plain)
        for _ in range(2)
    )
    assume(noise < 1e-8)
    assert distance(call.on(storage(A))(), plain) <= 1e3 * noise + 1e-6


PENALTIES = {
    "L1": lambda n: penalties.L1(),
    "partly free": lambda n: penalties.L1(np.arange(n) > 2),
    "Group": lambda n: penalties.Group(np.arange(n) // 7),
    "SparseGroup": lambda n: penalties.SparseGroup(np.arange(n) % 50, 0.5),
    "Tree": lambda n: penalties.Tree(
        [part for count in (n // 3, 1) for part in np.array_split(np.arange(n), count)]
    ),
    "Fused": lambda n: penalties.Fused(2),
}


@pytest.mark.filterwarnings("ignore::slep.ConvergenceWarning")
@given(
    storage=st.sampled_from([*STORAGES, np.float32]),
    kind=st.sampled_from(list(PENALTIES)),
    shape=st.sampled_from(SHAPES),
    defect=st.sampled_from([name for name in DEFECTS if name not in ("tiny", "huge")]),
    loss=st.sampled_from(["squares", "logistic"]),
    k=st.sampled_from([1, 3]),
    standardize=st.booleans(),
    seed=st.integers(0, 2**31),
)
def test_no_point_beats_a_screened_fit_by_more_than_its_gap(
    storage, kind, shape, defect, loss, k, standardize, seed
):
    rng = np.random.default_rng(seed)
    A = rng.standard_normal(shape)
    y = A[:, 3:9] @ rng.standard_normal((6, k)) + rng.standard_normal((len(A), k))
    y, A = y > 0 if loss == "logistic" else y, storage(DEFECTS[defect](A, rng))
    arguments = A, y, PENALTIES[kind](shape[1]), [0.9, 0.7, 0.5], loss
    options = {"relative": True, "standardize": standardize, "max_iter": 100}
    options["sample_weight"] = rng.integers(3, size=len(y)) if rng.random() < 0.5 else None
    screened, whole = (slep.path(*arguments, screening=on, **options) for on in (True, False))
    assert (screened.objective - screened.gap <= whole.objective * (1 + 1e-10)).all()
    assert (whole.objective - whole.gap <= screened.objective * (1 + 1e-10)).all()
