"""Genotypes that stay in their files: products, memory, pickles and files that change."""

import os
import pickle
import shutil

import joblib
import numpy as np
import pytest
from bed_reader import open_bed, to_bed
from numpy.testing import assert_allclose, assert_array_equal

import slep
from benchmarks.genetics.biobank_data import write_study
from benchmarks.harness import peak_memory
from slep import genetics
from slep._ext import tuning
from slep.genetics import Genotypes, call_files
from slep.penalties import L1, Group

M, N = 1103, 301
ROWS = {
    "all": np.arange(M),
    "first": np.arange(37),
    "last": np.arange(1001, M),
    "shuffled, with repeats": np.random.default_rng(0).integers(M, size=M),
    "few": np.array([1102, 3, 500]),
}


@pytest.fixture(autouse=True)
def mapped(monkeypatch):
    monkeypatch.setattr(call_files, "COPIED_BYTES", 0)


@pytest.fixture
def study(tmp_path, rng):
    """The files, and their counts as another reader has them, with the means filled in."""
    write_study(prefix := tmp_path / "a $tudy é", rng, M, N, loci=10)
    with open_bed(f"{prefix}.bed") as bed:
        counts = bed.read(dtype="float64")
    assert np.isnan(counts).any()
    return str(prefix), np.where(np.isnan(counts), np.nanmean(counts, axis=0), counts)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Of 20 MB."""
    prefix = tmp_path_factory.mktemp("large") / "study"
    write_study(prefix, np.random.default_rng(0), 10_000, 8000, loci=10)
    return str(prefix), dict(np.load(f"{prefix}.npz"))


@pytest.mark.parametrize("rows", ROWS.values(), ids=ROWS)
@pytest.mark.parametrize("width", [1, 2, 7, 130])
def test_products_of_any_subset_are_those_of_its_counts(rows, width, study, rng):
    columns = rng.integers(N, size=N + 2)
    G, X = genetics.read_plink(study[0])[rows, columns], study[1][np.ix_(rows, columns)]
    R, B = rng.standard_normal((len(rows), width)), rng.standard_normal((len(columns), width))
    B[rng.random(B.shape) < 0.3] = 0
    assert_allclose(G.toarray(), X, atol=1e-14)
    assert_allclose(G.T @ R, X.T @ R, atol=1e-10)
    assert_allclose(G @ B, X @ B, atol=1e-10)
    assert_allclose(G.moments(), [X.mean(axis=0), X.std(axis=0)], atol=1e-12)
    assert_array_equal(G.copy().toarray(), G.toarray())


@pytest.mark.parametrize("rows", [*ROWS.values(), np.arange(4200) % M], ids=[*ROWS, "many"])
def test_the_kinship_from_codes_is_that_of_the_counts(rows, study):
    columns = np.arange(1600 if len(rows) < 200 else 29) % N
    G, X = genetics.read_plink(study[0])[rows, columns], study[1][np.ix_(rows, columns)]
    K, Z = genetics.kinship(G), X - X.mean(axis=0)
    assert np.abs(K - Z @ Z.T / len(columns)).max() < 1e-13
    assert (K == K.T).all()


def test_products_take_integers_and_complex_numbers_and_refuse_other_lengths(study):
    G, X = genetics.read_plink(study[0]), study[1]
    assert_allclose(G @ np.arange(N), X @ np.arange(N))
    assert_allclose(G.rmatvec(1j + np.arange(M)), X.T @ (1j + np.arange(M)))
    with pytest.raises(ValueError, match=r"mismatch|shape"):
        G.T @ np.ones((M + 1, 2))


def test_counts_are_exact_past_two_to_the_17_samples(rng):
    counts = rng.choice([0, 1, 2, -1], (2**18 + 5, 3), p=[0.05, 0.05, 0.1, 0.8]).astype(np.int8)
    G, calls = Genotypes(counts), np.ma.masked_less(counts, 0)
    assert_array_equal(G.missing_rate, calls.mask.mean(axis=0))
    assert_allclose(G.frequency, calls.mean(axis=0) / 2, rtol=1e-15)


def test_tasks_of_the_toolbox_may_begin_at_any_sample(study, rng):
    y, opts = rng.standard_normal(M), {"ind": [0, 5, 618, M], "rFlag": 1, "maxIter": 30, "nFlag": 1}
    ours, dense = (
        slep.mtLeastR(A, y, 0.3, opts).x for A in (genetics.read_plink(study[0]), study[1])
    )
    assert ours.any()
    assert_allclose(ours, dense, atol=1e-9)


@pytest.mark.parametrize("kinship", [False, None])
@pytest.mark.parametrize("traits", ["one", "several", "with gaps"])
def test_covariates_give_the_same_path_if_the_design_is_never_formed(
    kinship, traits, study, rng, monkeypatch
):
    G, data = genetics.read_plink(study[0])[:400], np.load(study[0] + ".npz")
    Y = data["y"][:400, None] + rng.standard_normal((400, 1 if traits == "one" else 3))
    if traits == "with gaps":
        Y[rng.random(Y.shape) < 0.1] = np.nan
    W = np.column_stack([data["W"][:400], study[1][:400, 7]])
    options = {"kinship": kinship, "covariates": W, "standardize": True, "tol": 1e-11}
    options |= {"n_lambdas": 6, "min_ratio": 0.1}
    formed = genetics.mixed_path(G, Y, Group(), **options)
    monkeypatch.setattr(tuning, "WHITENED_ENTRIES", 0)
    fits = genetics.mixed_path(G, Y, Group(), **options)
    assert_allclose(fits.objective, formed.objective, rtol=1e-9)
    assert_allclose(fits.covariate_coef, formed.covariate_coef, atol=1e-4)
    assert len(fits[-1].support) > 20
    assert 7 not in fits[-1].support


@pytest.mark.parametrize("model", ["lasso", "logistic", "covariates"])
def test_a_fit_holds_less_than_its_file(model, large):
    def fit():
        G = genetics.read_plink(large[0])[1:].filter()
        y, W = large[1]["y"][1:], large[1]["W"][1:]
        options = {"max_features": 10, "standardize": True}
        if model == "covariates":
            fits = genetics.mixed_path(G, y, L1(), kinship=False, covariates=W, **options)
        elif model == "logistic":
            fits = slep.path(G, y > 0, L1(), loss="logistic", **options)
        else:
            fits = slep.path(G, y, L1(), **options)
        assert fits.converged.all()
        assert len(fits[-1].support) > 10

    assert peak_memory(fit) < os.path.getsize(large[0] + ".bed")


def test_a_pickle_holds_the_path_of_a_file_and_only_the_chosen_calls_of_a_copy(large, monkeypatch):
    monkeypatch.chdir(os.path.dirname(large[0]))
    G, y = genetics.read_plink("study"), large[1]["y"]
    monkeypatch.chdir("..")
    stored = pickle.dumps(G)
    assert len(stored) < 2e6
    assert_array_equal(pickle.loads(stored).T @ y, G.T @ y)
    part = G[:, :1000].copy()[::100, 5:9]
    stored = pickle.dumps(part)
    assert len(stored) < 1e4
    assert_array_equal(pickle.loads(stored).toarray(), part.toarray())


@pytest.mark.filterwarnings("ignore:the least lambda")
def test_dask_workers_read_the_file_themselves(study):
    from distributed import Client

    G, y = genetics.read_plink(study[0]), np.load(study[0] + ".npz")["y"]
    options = {"cv": 3, "n_lambdas": 4, "min_ratio": 0.3, "random_state": 0}
    here = slep.cross_validate(G, y, L1(), n_jobs=1, **options)
    cluster = {"processes": False, "n_workers": 1, "dashboard_address": None}
    with Client(**cluster), joblib.parallel_config("dask"):
        assert_allclose(slep.cross_validate(G, y, L1(), **options).mean, here.mean)
        os.remove(study[0] + ".bed")
        with pytest.raises(FileNotFoundError, match="needs the file at that path"):
            slep.cross_validate(G, y, L1(), **options)


def overwrite(path, size):
    with open(path, "r+b") as file:
        file.truncate(size)
    os.utime(path, (0, 0))


USES = {
    "product": lambda G: G @ np.ones(N),
    "adjoint": lambda G: G.T @ np.ones((M, 40)),
    "array": np.asarray,
    "kinship": genetics.kinship,
    "filter": lambda G: G[1:].filter(),
    "fit": lambda G: slep.fit(G, np.arange(M), L1(), 1),
}


@pytest.mark.parametrize("use", USES.values(), ids=USES)
@pytest.mark.parametrize("is_shortened", [False, True])
def test_a_file_that_was_overwritten_is_an_error(use, is_shortened, study):
    G, bed = genetics.read_plink(study[0]), study[0] + ".bed"
    stored, copy = pickle.dumps(G), G.copy()
    overwrite(bed, 0 if is_shortened else os.path.getsize(bed))
    for stale in G, pickle.loads(stored):
        with pytest.raises(OSError, match="has changed since its genotypes were read"):
            use(stale)
    assert_allclose(copy.toarray(), study[1])


def test_a_file_that_changes_during_a_path_ends_it(large, tmp_path):
    for ending in ".bed", ".bim", ".fam":
        shutil.copy(large[0] + ending, tmp_path)
    G = genetics.read_plink(tmp_path / "study")
    with pytest.raises(OSError, match="has changed"):
        slep.path(G, large[1]["y"], L1(), progress=lambda _: overwrite(tmp_path / "study.bed", 0))


def test_a_deleted_file_stays_readable_where_it_is_open(study):
    G = genetics.read_plink(study[0])
    fit = genetics.mixed_fit(G[:99], study[1][:99, 3], L1(), 0.5, relative=True)
    stored, model = pickle.dumps(G), pickle.dumps(fit)
    os.remove(study[0] + ".bed")
    assert_allclose(G.toarray(), study[1])
    assert_array_equal(pickle.loads(model).predict(G), fit.predict(G))
    with pytest.raises(FileNotFoundError, match="does not exist"):
        pickle.loads(stored).toarray()


def test_a_small_study_does_not_depend_on_its_files(study, monkeypatch):
    monkeypatch.undo()
    G = genetics.read_plink(study[0])
    to_bed(study[0] + ".bed", np.zeros((2, 2)))
    assert_allclose(pickle.loads(pickle.dumps(G)).toarray(), study[1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda G, y: genetics.mixed_path(G, y, L1()), "a mixed model of 10,000 samples needs 3.2"),
        (lambda G, y: genetics.kinship(G), "the kinship of 10,000 samples needs 0.8"),
        (lambda G, y: np.asarray(G), "an array of 10,000 samples at 8,000 markers needs 0.6"),
        (lambda G, y: slep.path(G, np.tile(y, (600, 1)).T, L1()), "8,000 markers and 600 traits"),
        (lambda G, y: slep.path(G, y, L1(), max_features=7999), "7,999 markers"),
    ],
)
def test_what_cannot_fit_in_memory_is_refused(call, message, large, monkeypatch):
    monkeypatch.setattr("slep._core.limits.memory", lambda: 3e8)
    with pytest.raises(ValueError, match=f"{message}.* may use 0.3 GB"):
        call(genetics.read_plink(large[0]), large[1]["y"])


def test_associate_refuses_a_mixed_model_before_it_reads_a_call(study, monkeypatch):
    monkeypatch.setattr("slep._core.limits.memory", lambda: 1e6)
    with open(study[0] + ".bed", "r+b") as file:
        file.write(b"not a header")
    with pytest.raises(ValueError, match="a mixed model of 300 samples needs"):
        genetics.associate(study[0], [f"s{i}" for i in range(300)], ["y"], np.arange(300))
