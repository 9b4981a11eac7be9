"""slep_path, slep_cv and slep_predict in Octave give what the same calls give in Python."""

import re
import shutil

import numpy as np
import pytest
import scipy.io

import slep
from slep.bridge.certified import fitting, penalties, prediction
from slep.bridge.folders import MATLAB_COMPAT, addpath
from slep.jobs.choices import score_names
from slep.losses import Cox, Huber
from slep.penalties import (
    L1,
    MCP,
    SCAD,
    AdaptiveL1,
    Fused,
    GraphFused,
    Group,
    LatentGroup,
    Overlapping,
    Relaxed,
    ResponseTree,
    SparseGroup,
    TraceNorm,
    Tree,
    block_tree,
)

M, N = 60, 12
rng = np.random.default_rng(5)
A = rng.standard_normal((M, N)) * np.linspace(0.5, 2, N) + 0.3
Y = A[:, :3] @ [[2, 2, 0], [-1, -1, 1], [1, 0, 1]] + rng.standard_normal((M, 3))
y, w, o = Y[:, 0], rng.uniform(0.5, 2, M), rng.standard_normal(M) / 3
counts, kind = rng.poisson(np.exp(y / 4)), Y.argmax(axis=1)
time, censored = np.ceil(5 * rng.exponential(np.exp(-y / 3))), rng.random(M) < 0.3
ward = np.array(["süd", "north", "east"])[np.arange(M) % 3]
fates = np.column_stack([time, ~censored, ward.astype(object)])
words, thin = np.array(["b", "ä c", "a"])[kind], np.where(np.abs(A) > 1, A, 0)
gappy = np.where(rng.random((M, N)) < 0.02, np.nan, A)
thirds, windows = np.arange(N) // 3, [range(5), range(3, 9), range(7, 12)]
mask = np.ones((3, 5), bool)
mask[0, 0] = mask[1, 2] = mask[2, 3] = False
number = np.zeros((5, 3), int)
number[mask.T] = np.arange(N)  # down MATLAB's columns
touching = [
    (number[j, i], number[b, a])
    for j, i in np.argwhere(mask.T)
    for b, a in np.argwhere(mask.T)
    if (b - j, a - i) in ((0, 1), (1, 0))
]
VARIABLES = {"A": A, "Y": Y, "y": y, "w": w, "o": o, "counts": counts * 1.0, "kind": kind * 1.0}
VARIABLES |= {"time": time, "censored": censored, "thin": thin, "gappy": gappy, "mask": mask}
START = """
    load given.mat; censored = logical(censored); mask = logical(mask); thirds = ceil((1:12) / 3);
    wards = {'süd', 'north', 'east'}; ward = wards(mod(0:59, 3) + 1);
    words = {'b'; 'ä c'; 'a'}; words = words(kind + 1);
    halves = @(v) {v(1:25, :), v(26:end, :)}; names = num2cell('a':'l');
"""


def halves(values):
    return [values[:25], values[25:]]


def call(A=A, y=y, penalty=None, **options):
    return {"A": A, "y": y, "penalty": penalty or L1(), "standardize": True} | options


# The arguments in MATLAB and in Python.
PATHS = {
    "A, y": call(),
    "A, y', 'STANDARDIZE', 0, 'weights', w', 'offset', o": call(
        standardize=False, sample_weight=w, offset=o
    ),
    "A, y, 'Intercept', false": call(intercept=False, standardize=False),
    "A, y, 'huber', 'Delta', 0.5, 'Nonnegative', true": call(loss=Huber(0.5), nonnegative=True),
    "A, y, 'Ridge', 0.1, 'Weights', []": call(ridge=0.1 * M),
    "sparse(thin), sparse(y)": call(thin),
    "sparse(thin > 0), y": call(1.0 * (thin > 0)),
    "single(A), single(y)": call(A.astype("f"), y.astype("f")),
    "int8(A), y": call(np.round(A)),
    "A(:, 1), y": call(A[:, :1]),
    "gappy, y, 'Missing', 'impute'": call(gappy, on_missing="impute"),
    "A, y > 0, 'binomial', 'Offset', o": call(y=y > 0, loss="logistic", offset=o),
    "A, Y > 0, 'Loss', 'Logistic'": call(y=Y > 0, loss="logistic"),
    "A, words, 'multinomial', 'Penalty', 'group'": call(A, words, Group(), loss="multinomial"),
    "A, char(words), 'multinomial', 'Offset', Y / 9": call(
        y=words, loss="multinomial", offset=Y / 9
    ),
    "A, uint8(kind), 'multinomial', 'Weights', w": call(
        y=kind, loss="multinomial", sample_weight=w
    ),
    "A, counts, 'poisson', 'Offset', o": call(y=counts, loss="poisson", offset=o),
    "A, time, 'cox', 'Censoring', censored, 'Strata', ward, 'Weights', w, 'Offset', o": call(
        y=fates, loss="cox", sample_weight=w, offset=o
    ),
    "A, [time, ~censored], 'cox', 'Ties', 'Breslow'": call(y=fates[:, :2], loss=Cox("breslow")),
    "halves(A), halves(time), 'cox', 'Censoring', halves(censored), 'Strata', halves(ward')": call(
        halves(A), halves(fates), loss="cox"
    ),
    "halves(sparse(thin)), halves(y), 'Weights', halves(w), 'Penalty', 'group'": call(
        halves(thin), halves(y), Group(), sample_weight=halves(w)
    ),
    "A, y, 'PenaltyWeights', [0, Inf, 1:10]": call(penalty=L1([0, np.inf, *range(1, 11)])),
    "A, y, 'Unpenalized', [2, 12]": call(unpenalized=[1, 11]),
    "A, y, 'Unpenalized', 1:12 == 4": call(unpenalized=[3]),
    "A, y, 'Unpenalized', {'e', 'f'}, 'PredictorNames', names": call(unpenalized=[4, 5]),
    "A, y, 'Penalty', 'group', 'Groups', thirds": call(penalty=Group(thirds)),
    "A, y, 'Penalty', 'group', 'Groups', names(thirds), 'PenaltyWeights', 1:4": call(
        penalty=Group(thirds, [1, 2, 3, 4])
    ),
    "A, y, 'Penalty', 'SparseGroup', 'Groups', thirds' == 1:4, 'L1Ratio', 0.2": call(
        penalty=SparseGroup(thirds, 0.2)
    ),
    "A, y, 'Penalty', 'tree', 'Groups', {1:12, 1:3, 2}": call(
        penalty=Tree([range(12), range(3), [1]])
    ),
    "A, y, 'Penalty', 'tree', 'Mask', mask": call(penalty=block_tree(mask.T)),
    "A, y, 'Penalty', 'overlapping', 'Groups', {1:5, 4:9, 8:12}": call(
        penalty=Overlapping(windows)
    ),
    "A, y, 'Penalty', 'latent-group', 'Groups', {names(1:5), 4:9, 8:12}, 'PredictorNames', names, "
    "'Unpenalized', 12": call(penalty=LatentGroup(windows), unpenalized=[11]),
    "A, y, 'Penalty', 'fused', 'Fusion', 2": call(penalty=Fused(2), standardize=False),
    "A, y, 'Penalty', 'graph', 'Mask', mask": call(
        penalty=GraphFused(features=touching), standardize=False
    ),
    "A, y, 'Penalty', 'graph', 'Graph', sparse(1, 12, -2, 12, 12)": call(
        penalty=GraphFused(features=[(0, 11, -2)]), standardize=False
    ),
    "A, Y, 'Penalty', 'graph', 'Graph', [1, 3], 'ResponseGraph', [1 2 1; 2 3 1; 1 3 -1], "
    "'ResponseFusion', 0.2": call(
        A, Y, GraphFused([(0, 1, 1), (1, 2, 1), (0, 2, -1)], [(0, 2)], 0.2, 1), standardize=False
    ),
    "A, Y, 'Penalty', 'response-tree', 'ResponseGroups', {1:2, 3, 1}": call(
        A, Y, ResponseTree([[0, 1], [2], [0]])
    ),
    "A, y, 'Penalty', 'adaptive', 'Power', 2": call(penalty=AdaptiveL1(2)),
    "A, y, 'Penalty', 'MCP', 'Gamma', 2": call(penalty=MCP(2)),
    "A, counts, 'poisson', 'Penalty', 'scad'": call(A, counts, SCAD(), loss="poisson"),
    "A, y, 'Penalty', 'relaxed'": call(penalty=Relaxed()),
    # An indicator for each sample makes the refit saturated, so it gets a ridge.
    "eye(60), y + 20, 'Relax', true, 'Intercept', false": call(
        np.eye(M), y + 20, Relaxed(), intercept=False, standardize=False
    ),
    "A, y, 'Penalty', 'latent', 'Groups', {1:5, 4:9, 8:12}, 'Relax', true, 'Gamma', 0.5": call(
        penalty=Relaxed(LatentGroup(windows), 0.5)
    ),
    "A, Y, 'Penalty', 'trace'": call(A, Y, TraceNorm()),
    "A, Y, 'Penalty', 'fused + group', 'Along', 'tasks', 'Factors', [1, 2]": call(
        A, Y, Fused(1, "tasks") + 2 * Group(), standardize=False
    ),
}


@pytest.fixture
def run(octave, tmp_path):
    """Run statements on the data, and give the variable `found`."""
    scipy.io.savemat(tmp_path / "given.mat", VARIABLES, oned_as="column")

    def found_by(statements, **options):
        octave(f"{START}\nfound = {{}};\n{statements}\nsave -v7 found.mat found", **options)
        return scipy.io.loadmat(tmp_path / "found.mat")["found"].ravel()

    return found_by


def fits_last(values):
    """In MATLAB's order: rising lambdas, along the last axis."""
    return np.moveaxis(np.asarray(values)[::-1], 0, -1)


def total_of(given):
    if slep.losses.as_loss(given.get("loss", "squares")).is_mean:
        return 1
    return w.sum() if "sample_weight" in given else M


def assert_close(found, wanted, note=""):
    np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-4, err_msg=note, strict=True)


@pytest.mark.parametrize("host", ["Octave", "MATLAB"])
def test_every_loss_and_penalty_gives_pythons_path(host, run, octave_setup, tmp_path):
    if host == "MATLAB":  # which cannot pass a sparse matrix, and lists its entries
        copy = shutil.copytree(MATLAB_COMPAT, tmp_path / "listing")
        packer = copy / "private" / "pack_typed.m"
        before, after = packer.read_text().split("OCTAVE_VERSION")
        packer.write_text(f"{before}no_such_function{after}")
        octave_setup += addpath(copy)
    grid = "'NumLambda', 5, 'LambdaRatio', 0.1, 'RelTol', 1e-10"
    statements = "\n".join(f"found{{end + 1}} = slep_path({own}, {grid});" for own in PATHS)
    for fit, (text, given) in zip(run(statements, setup=octave_setup), PATHS.items(), strict=True):
        fit, total = fit[0, 0], total_of(given)
        path = slep.path(**given, n_lambdas=5, min_ratio=0.1, tol=1e-10)
        assert len(path.support), text
        assert_close(fit["B"], fits_last(path.coef), text)
        assert_close(fit["Intercept"], np.atleast_2d(fits_last(path.intercept)), text)
        assert_close(fit["Lambda"][0], fits_last(path.lambdas) / total, text)
        assert_close(fit["Objective"][0], fits_last(path.objective) / total, text)
        assert fit["DF"][0].tolist() == [len(own.support) for own in path][::-1], text
        assert fit["Converged"].all(), text
        assert (fit["Certified"] == (type(path) is slep.Path)).all(), text
        ridges = getattr(path, "added_ridge", np.zeros(5))
        assert_close(fit["AddedRidge"][0], fits_last(ridges) / total, text)
        if "'Groups'" in text:
            labels = list(range(len(path.groups)))
            wanted = [[g in own.selected_groups for g in labels] for own in path]
            assert fit["SelectedGroups"].tolist() == fits_last(wanted).tolist(), text


def test_lambda_and_alpha_mean_what_they_do_in_lasso(run):
    from sklearn.linear_model import ElasticNet

    fit, default, short = run("""
        found{1} = slep_path(A, y, 'Lambda', [0.1, 0.5, 0.02], 'Alpha', 0.3, 'Weights', w, ...
            'Standardize', false, 'RelTol', 1e-11);
        found{2} = slep_path(A, y, 'Alpha', 0.3);
        found{3} = slep_path(A, y, 'Alpha', 0.3, 'DFmax', 4);
        whole = ~any(isnan(gappy), 2);
        assert(slep_path(gappy, y, 'Lambda', 0.2, 'Missing', 'drop').B, ...
            slep_path(A(whole, :), y(whole), 'Lambda', 0.2).B, 1e-6);""")
    assert fit["Lambda"].item().tolist() == [[0.02, 0.1, 0.5]]
    for lam, b in zip([0.02, 0.1, 0.5], fit["B"].item().T, strict=True):
        assert_close(b, ElasticNet(lam, l1_ratio=0.3, tol=1e-12).fit(A, y, w).coef_)
    sizes = default["DF"].item()[0]
    assert (len(sizes), sizes[-1], sizes[-2]) == (100, 0, 1)
    assert short["DF"].item()[0].tolist() == sizes[np.flatnonzero(sizes > 4)[-1] + 1 :].tolist()


FOLD = np.arange(M) % 4
OWN_FOLDS = [(np.flatnonzero(i != FOLD), np.flatnonzero(i == FOLD)) for i in range(4)]
VALIDATIONS = {
    "A, y, 'Seed', 3": call(random_state=3),
    "A, y, 'CV', mod(0:59, 4), 'Scoring', 'MAE'": call(cv=OWN_FOLDS, scoring="mae"),
    "A, y, 'CV', mod(0:59, 4)' == 0:3": call(cv=OWN_FOLDS),
    "A, y, 'Penalty', 'mcp', 'Seed', 3": call(penalty=MCP(), random_state=3),
    "A, y, 'Relax', true, 'Seed', 3": call(penalty=Relaxed(), random_state=3),
    "A, y, 'CV', cvpartition()": call(cv=OWN_FOLDS),
    "A, y > 0, 'logistic', 'Seed', 1, 'Subjects', ceil((1:60) / 2), 'Scoring', 'auc'": call(
        y=y > 0, loss="logistic", random_state=1, groups=np.arange(M) // 2, scoring="auc"
    ),
    "A, words, 'multinomial', 'CV', 3, 'Seed', 1": call(
        y=words, loss="multinomial", cv=3, random_state=1
    ),
    "sparse(thin), counts, 'poisson', 'Offset', o, 'Weights', w, 'Seed', 0": call(
        thin, counts, loss="poisson", offset=o, sample_weight=w, random_state=0
    ),
    "A, time, 'cox', 'Censoring', censored, 'Strata', ward, 'CV', 4, 'Seed', 2": call(
        y=fates, loss="cox", cv=4, random_state=2
    ),
    "halves(A), halves(y), 'CV', halves(mod(0:59, 4)')": call(halves(A), halves(y), cv=OWN_FOLDS),
}
CVPARTITION = """
classdef cvpartition
    properties
        NumObservations = 60;
        NumTestSets = 4;
    end
    methods
        function held_out = test(partition, i)
            held_out = mod(0:59, 4)' == i - 1;
        end
    end
end"""


def test_cross_validation_gives_pythons_scores(run, tmp_path):
    (tmp_path / "cvpartition.m").write_text(CVPARTITION)
    statements = [f"found{{end + 1}} = slep_cv({own}, 'NumLambda', 12);" for own in VALIDATIONS]
    for fit, (text, given) in zip(run("\n".join(statements)), VALIDATIONS.items(), strict=True):
        fit, cv = fit[0, 0], slep.cross_validate(**given, n_lambdas=12)
        assert_close(fit["FoldScores"], cv.scores[:, ::-1], text)
        assert_close(fit["SE"][0], cv.standard_error[::-1], text)
        for rule, wanted in ("Best", cv.best), ("1SE", cv.one_se):
            assert_close(fit["B"][..., int(fit[f"Index{rule}"].item()) - 1], wanted.coef, text)
            assert_close(fit[f"Lambda{rule}"].item(), wanted.lam / total_of(given), text)
        assert np.flatnonzero(fit["Folds"] == 2).tolist() == cv.folds[1][1].tolist(), text


def test_alpha_gives_the_fits_of_the_fixed_ridges_that_it_stands_for(run):
    run("""
        calls = {
            {A, 1000 * y, 'Unpenalized', [1, 2], 'Factors', 3}
            {sparse(thin), words, 'multinomial'}
            {A, time, 'cox', 'Censoring', censored, 'Penalty', 'latent', 'Groups', {1:5, 4:12}}
            {halves(A), halves(counts), 'poisson', 'Penalty', 'group', 'Nonnegative', true}
            };
        for k = 1:numel(calls)
            fit = slep_path(calls{k}{:}, 'Alpha', 0.4, 'NumLambda', 4, 'RelTol', 1e-11);
            assert(fit.DF(end), 2 * (k == 1));
            near = slep_path(calls{k}{:}, 'Alpha', 0.4, 'Lambda', 0.99 * fit.LambdaMax);
            assert(near.DF > fit.DF(end));
            lam = fit.Lambda(2);
            one = slep_path(calls{k}{:}, 'Lambda', 0.4 * lam, 'Ridge', 0.6 * lam, 'RelTol', 1e-11);
            assert(fit.Objective(2), one.Objective, -1e-9);
            assert(reshape(fit.B, [], 4)(:, 2), one.B(:), 1e-4);
        end""")


def test_a_criterion_chooses_pythons_fit_and_predicts_with_it(run):
    default, given, predicted = run("""
        found{1} = slep_path(A, y, 'Criterion', 'EBIC');
        found{2} = slep_path(A, y, 'Criterion', 'bic', 'Penalty', 'mcp', 'Lambda', [0.01, 0.3, 2]);
        found{3} = slep_predict(found{1}, A);
        short = slep_path(A, y, 'Criterion', 'bic', 'DFmax', 2);
        assert([short.Score(short.IndexBest), max(short.DF)], [min(short.Score), 2]);""")
    curves = [
        slep.select_by_bic(**call()),
        slep.select_by_bic(
            **call(penalty=MCP()), lambdas=[2 * M, 0.3 * M, 0.01 * M], criterion="bic"
        ),
    ]
    for fit, curve in zip((default[0, 0], given[0, 0]), curves, strict=True):
        assert_close(fit["Score"][0], curve.values[::-1])
        assert_close(fit["LambdaBest"].item(), curve.best_lambda / M)
    assert_close(predicted[:, 0], curves[0].predict(A))


def test_a_fold_is_the_path_of_its_own_samples_at_the_same_lambda(run):
    run("""
        fold = mod(0:59, 3)';
        for alpha = [1, 0.5]
            options = {'Lambda', [1e-3, 0.05, 0.5], 'Alpha', alpha, 'RelTol', 1e-10};
            fit = slep_cv(A, y, 'CV', fold, options{:});
            own = slep_path(A(fold ~= 1, :), y(fold ~= 1), options{:});
            errors = slep_predict(own, A(fold == 1, :)) - y(fold == 1);
            assert(fit.FoldScores(2, :), mean(errors .^ 2), 1e-4);
        end
        assert(max(slep_cv(A, y, 'DFmax', 5).DF) <= 5);""")


def test_without_a_seed_the_folds_follow_the_hosts_generator(run):
    run("""
        folds = @() slep_cv(A, y, 'NumLambda', 3).Folds;
        rand('state', 1); first = folds(); second = folds();
        rand('state', 1); assert(folds(), first); assert(~isequal(first, second));""")


def test_a_saved_struct_predicts_in_a_later_session_as_python_does(run):
    grid = {"n_lambdas": 4, "min_ratio": 0.1, "tol": 1e-10}
    run("""
        grid = {'NumLambda', 4, 'LambdaRatio', 0.1, 'RelTol', 1e-10};
        cox = slep_path(A, time, 'cox', 'Censoring', censored, 'Strata', ward, 'Offset', o, ...
            grid{:});
        classes = slep_path(A, words, 'multinomial', grid{:});
        rates = slep_path(A, counts, 'poisson', 'Offset', o, grid{:});
        binary = slep_cv(A, y > 0, 'logistic', 'Seed', 0, 'NumLambda', 20);
        tasks = slep_path(halves(gappy), halves(y), 'Missing', 'impute', grid{:});
        lives = slep_path(halves(A), halves(time), 'cox', grid{:});
        save -v7 fits.mat cox classes rates binary tasks lives""")
    found = run("""
        load fits.mat
        [found{1}, found{2}] = slep_predict(cox, A, 'Type', 'survival', 'Strata', ward, ...
            'Offset', o);
        found{3} = slep_predict(cox, A(1, :), 'type', 'Survival', 'Strata', 'süd', 'Offset', 0, ...
            'Times', [2, 5], 'Index', 1);
        found{4} = slep_predict(classes, sparse(A), 'Type', 'probability');
        found{5} = slep_predict(rates, single(A), 'Offset', o, 'Lambda', rates.Lambda(2));
        found{6} = slep_predict(binary, A, 'Type', 'probability', 'Index', '1se');
        found{7} = slep_predict(tasks, halves(gappy)){2};
        found{8} = slep_predict(lives, halves(A), 'Type', 'survival', 'Times', 3, 'Index', 1){2};
        assert(classes.ClassNames, {'a'; 'b'; 'ä c'});
        [~, likeliest] = max(found{4}, [], 2);
        assert(slep_predict(classes, A), classes.ClassNames(squeeze(likeliest)));
        linear = A * binary.B(:, binary.IndexBest) + binary.Intercept(binary.IndexBest);
        assert(slep_predict(binary, A, 'Type', 'linear'), linear, 1e-12);
        assert(slep_predict(binary, A, 'Type', 'response'), 1 ./ (1 + exp(-linear)), 1e-12);
        assert(slep_predict(binary, A), linear > 0);
        assert(size(slep_predict(binary, A(1, :), 'Index', 'all')), size(binary.Lambda));""")
    cox = slep.path(**call(y=fates, loss="cox", offset=o), **grid)
    binary = slep.cross_validate(**call(y=y > 0, loss="logistic"), n_lambdas=20, random_state=0)
    tasks = slep.path(**call(halves(gappy), halves(y), on_missing="impute"), **grid)
    lives = slep.path(**call(halves(A), halves(np.c_[time, time > 0]), loss="cox"), **grid)
    wanted = [
        fits_last(cox.survival(A, None, ward, o)),
        cox.event_times[None],
        cox[-1].survival(A[:1], [2, 5], "süd", 0),
        fits_last(slep.path(**call(y=words, loss="multinomial"), **grid).predict_proba(A)),
        slep.path(**call(y=counts, loss="poisson", offset=o), **grid)[2].predict(A, o)[:, None],
        binary.one_se.predict_proba(A),
        fits_last(tasks.predict(halves(gappy))[1]),
        lives[-1].survival(halves(A), [3])[1],
    ]
    for i, pair in enumerate(zip(found, wanted, strict=True)):
        assert_close(*pair, f"found{{{i + 1}}}")


def test_a_wide_fit_has_a_sparse_b_that_predicts(run):
    run("""
        wide = [sparse(60, 110000), sparse(thin)];
        fit = slep_path(wide, y);
        assert(issparse(fit.B));
        assert(slep_predict(fit, wide), slep_predict(slep_path(thin, y), thin), 1e-2);""")


CATEGORICAL = """
classdef categorical
    properties
        words
    end
    methods
        function c = categorical(words), c.words = words; end
        function absent = ismissing(c), absent = strcmp(c.words, '<undefined>'); end
        function words = cellstr(c), words = c.words; end
    end
end"""


def test_categorical_labels_are_read_as_words(run, tmp_path):
    (tmp_path / "categorical.m").write_text(CATEGORICAL)
    run("""
        fit = @(labels) slep_path(A, labels, 'multinomial', 'Lambda', 0.1);
        assert(fit(categorical(words)), fit(words));
        words{7} = '<undefined>';
        assert_fails(@() fit(categorical(words)), 'slep:ValueError', 'y has no label at 7');""")


def help_of(name):
    text = (MATLAB_COMPAT / f"{name}.m").read_text()
    return re.sub(r"(?m)^%", "", text[text.index("\n%") : text.index("\n\n")])


@pytest.mark.parametrize("name", ["slep_path", "slep_cv", "slep_predict"])
def test_the_example_in_the_help_runs(name, octave):
    assert octave(re.search(r"Example:(.*)See also", help_of(name), re.DOTALL)[1]).strip()


def test_the_help_names_every_option_and_field(run):
    path, cv = run("found = {slep_path(A, y), slep_cv(A, y)};")
    for name, options, fields in (
        ("slep_path", ["Criterion", *fitting.PATH_OPTIONS, *penalties.CHOICES], path.dtype.names),
        (
            "slep_cv",
            [*fitting.CV_OPTIONS, *score_names()],
            set(cv.dtype.names) - set(path.dtype.names),
        ),
        ("slep_predict", [*prediction.OPTIONS, *prediction.RULES], []),
    ):
        assert [own for own in options if f"'{own}'" not in help_of(name)] == []
        assert [own for own in fields if not re.search(rf" {own}\b", help_of(name))] == []


def test_the_examples_of_the_manual_run(octave):
    manual = (MATLAB_COMPAT.parent / "docs" / "matlab-certified.md").read_text("utf-8")
    blocks = re.findall(r"```matlab\n(.*?)```", manual, re.DOTALL)
    assert blocks
    octave("\n".join(blocks))
