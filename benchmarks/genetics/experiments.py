"""The simulation studies. Each returns its figures by row and column, and its claims by name."""

import time
from itertools import islice

import numpy as np
from sklearn.metrics import roc_auc_score

import slep
from benchmarks.genetics import recipes
from benchmarks.genetics.baselines import Fista, Smoothing
from slep import genetics
from slep.genetics import GraphGuided, TreeGuided
from slep.penalties import L1, Fused, Group

# The papers' mixed model: the plain likelihood, and one δ and σ² for all traits.
AS_PUBLISHED = {"reml": False, "shared_delta": True}


def averaged(study, seed, data_sets):
    """The mean of a table of tables over data sets."""
    runs = [study(np.random.default_rng([seed, i])) for i in range(data_sets)]
    return {
        row: {name: np.mean([run[row][name] for run in runs]) for name in cells}
        for row, cells in runs[0].items()
    }


def transposed(columns):
    rows = next(iter(columns.values()))
    return {row: {name: cells[row] for name, cells in columns.items()} for row in rows}


def descending(*values):
    return bool((np.diff(values) < 0).all())


def auc(B, scores):
    return roc_auc_score(B.ravel() != 0, np.abs(scores).ravel())


def recovery(seed=0):
    """STM against its comparators on 8 tasks of 20 x 100, by stability selection."""
    tree = recipes.layered_tree(100)

    def study(rng):
        X, y, B = recipes.stm(rng, 20, 100)
        common = {"intercept": False, "tol": 1e-5, "n_runs": 10, "min_ratio": 0.05, "n_jobs": 1}
        common["standardize"] = False

        def together(penalty, A=X, y=y, **options):
            result = slep.stability_selection(A, y, penalty, random_state=rng, **common, **options)
            return result.entry_frequencies.reshape(100, -1, 20)

        def alone(penalty, **options):
            return np.hstack(
                [together(penalty, *task, **options) for task in zip(X, y, strict=True)]
            )

        frequencies = {
            "Lasso": alone(L1()),
            "TGL": alone(tree),
            "AFL": alone(Fused(1), solver=genetics.absolute_fused_path),
            "MT": together(Group()),
            "STM": together(tree),
            "STM, sqrt weights": together(recipes.layered_tree(100, "sqrt")),
        }
        return transposed({name: _recovered(B, F) for name, F in frequencies.items()})

    table = averaged(study, seed, 10)
    mean = table["mean frequency: AUC"]
    return table, {
        "STM reaches an AUC of 0.98": mean["STM"] >= 0.98,
        "STM > MT > TGL > Lasso": descending(*(mean[n] for n in ("STM", "MT", "TGL", "Lasso"))),
    }


def _recovered(B, frequencies):
    highest, mean = frequencies.max(axis=2), frequencies.mean(axis=2)
    return {
        "highest frequency: AUC": auc(B, highest),
        "cut at 0.8: sensitivity": np.mean(highest[B != 0] >= 0.8),
        "cut at 0.8: specificity": np.mean(highest[B == 0] < 0.8),
        "mean frequency: AUC": auc(B, mean),
        "mean frequency: share of exact recoveries": mean[B != 0].min() > mean[B == 0].max(),
    }


def screening(seed=0):
    """HFS's rejection ratios on 8 tasks of 600 x 20,000, over 100 values of lambda."""
    X, y, _ = recipes.stm(np.random.default_rng(seed), 600, 20_000)
    penalty, table = recipes.layered_tree(20_000), {}
    rule = genetics.HFS(X, y, penalty, intercept=False)
    for least in 0.5, 0.05:
        fits = slep.path(X, y, penalty, intercept=False, min_ratio=least)
        ratios, shares = rule.rejection_ratios(fits), fits.lambdas / fits.lambda_max
        total = ratios.sum(axis=1)
        table[f"1 to {least}"] = {
            **{
                f"at {r}": np.interp(r, shares[::-1], total[::-1], np.nan) for r in (0.9, 0.51, 0.2)
            },
            "mean": total.mean(),
            "first layer's share": ratios[:, 0].sum() / total.sum(),
        }
    return table, {"98% is not reached on the coarse grid": table["1 to 0.05"]["mean"] < 0.98}


def tuned(sets, B, builders):
    """Score the fit that predicts the validation set best, of any penalty and lambda."""
    (X, Y), (X_new, Y_new) = sets
    penalties = [builder(X, Y) if callable(builder) else builder for builder in builders]
    fits = (fit for p in penalties for fit in slep.path(X, Y, p, n_lambdas=25, min_ratio=0.02))
    coef = min(fits, key=lambda fit: np.sum((fit.predict(X_new) - Y_new) ** 2)).coef
    return {"error": np.linalg.norm(coef - B) / np.linalg.norm(B), "AUC": auc(B, coef)}


def compared(recipe, models, effects, seed, data_sets):
    table = {}
    for effect in effects:

        def study(rng, effect=effect):
            sets, B = recipe(rng, effect)
            return transposed({name: tuned(sets, B, choices) for name, choices in models.items()})

        rows = averaged(study, seed, data_sets)
        table |= {f"effect {effect}: {score}": cells for score, cells in rows.items()}
    return table


def one_graph(seed=0, effects=(0.8, 0.3)):
    """The graph-guided fused lasso on 100 x 50 with 10 traits, by weights and threshold."""
    models = {"Lasso": [L1()], "MT": [Group()]} | {
        f"{name} {threshold}": [
            GraphGuided(fusion, threshold=threshold, weights=weights) for fusion in (0.1, 0.3, 1, 3)
        ]
        for threshold in (0.1, 0.3, 0.7)
        for name, weights in (("constrained", "unit"), ("weighted", "absolute"))
    }
    table = compared(recipes.one_graph, models, effects, seed, 10)
    error = table["effect 0.8: error"]
    return table, {
        "at threshold 0.3 the error is under 0.75 of the lasso's": (
            max(error["constrained 0.3"], error["weighted 0.3"]) < 0.75 * error["Lasso"]
        ),
        "at 0.1 weighted beats constrained": error["weighted 0.1"] < error["constrained 0.1"],
    }


def two_graphs(seed=0):
    """The two-graph lasso on 50 x 60 with 12 traits."""
    choices = {"Lasso": ([0], [0]), "traits": ([0.3, 1], [0]), "markers": ([0], [0.3, 1])}
    models = {
        name: [GraphGuided(a, b, threshold=0.4) for a in first for b in second]
        for name, (first, second) in (choices | {"both": ([0.3, 1], [0.3, 1])}).items()
    }
    table = compared(recipes.two_graphs, models, [0.25], seed, 10)
    order = descending(*table["effect 0.25: error"].values())
    return table, {"error: Lasso > traits > markers > both": order}


def response_tree(seed=0):
    """The tree-guided lasso on 150 x 200 with 60 traits."""
    models = {"Lasso": [L1()], "MT": [Group()], "tree": [TreeGuided()]}
    table = compared(recipes.nested_traits, models, (0.4, 0.2), seed, 5)
    error, area = table["effect 0.4: error"], table["effect 0.4: AUC"]
    best = min(error, key=error.get) == max(area, key=area.get) == "tree"
    return table, {"at effect 0.4 the tree is best on both scores": best}


def smoothing(seed=0):
    """Smoothing after 20,000 steps against the certified fit, on 500 x 100 with 20 traits."""
    X, Y, _ = recipes.grouped_responses(np.random.default_rng(seed), 500, 100, 20)
    penalty, lam = GraphGuided()(X, Y), 0.05 * np.abs(X.T @ Y).max()
    fit = slep.fit(X, Y, penalty, lam, intercept=False, tol=1e-10)
    solver, objective = Smoothing(X, Y, penalty, lam), Fista(X, Y, penalty).objective
    ends = {f"mu = {mu:g}": next(islice(solver.iterates(mu), 19_999, None)) for mu in (1e-4, 1e-2)}
    a, b = penalty.responses[:, :2].T.astype(int)
    table = {
        name: {
            "excess objective": objective(B, lam) - fit.objective,
            "non-zeros": np.count_nonzero(B),
            "tied non-zero pairs": np.count_nonzero((abs(B[:, a]) == abs(B[:, b])) * B[:, a]),
        }
        for name, B in (ends | {"certified": fit.coef}).items()
    }
    within = 0 <= table["mu = 0.01"]["excess objective"] <= 1e-2 * solver.radius
    return table, {"smoothing ends within its bound on the bias": within}


def confounding(seed=0):
    """The mixed models under population structure, on 100 x 200 with 20 traits: AUC."""

    def study(rng):
        X, Y, B = recipes.confounded(rng, 100, 200, 20)
        options = {"tol": 1e-4, "n_lambdas": 19, "min_ratio": 1e-3}
        paths = {
            "Lasso": slep.path(X, Y, L1(), **options),
            "tree": slep.path(X, Y, genetics.response_tree(Y), **options),
            "LMM-Lasso": genetics.mixed_path(X, Y, L1(), **options, **AS_PUBLISHED),
            "TgSLMM": genetics.mixed_path(X, Y, TreeGuided(), **options, **AS_PUBLISHED),
        }
        return transposed({name: _along_path(B, fits) for name, fits in paths.items()})

    table = averaged(study, seed, 5)
    best = table["best lambda"]
    lead = min(best["LMM-Lasso"], best["TgSLMM"]) - max(best["Lasso"], best["tree"])
    return table, {
        "both mixed models lead both plain ones by 0.15": lead >= 0.15,
        "TgSLMM is not below LMM-Lasso": best["TgSLMM"] >= best["LMM-Lasso"],
    }


def _along_path(B, fits):
    areas = [auc(B, fit.coef) for fit in fits]
    nearest = np.abs(np.diff(fits.sparse_coef.indptr) - np.count_nonzero(B)).argmin()
    return {"best lambda": max(areas), "true number of non-zeros": areas[nearest]}


def full_size(seed=0):
    """TgSLMM on 1,000 x 5,000 with 50 traits: 20 values of lambda to 0.01, at a gap of 1e-4."""
    X, Y, B = recipes.confounded(np.random.default_rng(seed))
    table, converged = {}, True
    for name, count in ("up to lambda_max", 1), ("the whole path", 20):
        start = time.process_time()
        fits = genetics.mixed_path(X, Y, TreeGuided(), n_lambdas=count, tol=1e-4, **AS_PUBLISHED)
        converged &= fits.converged.all()
        table[name] = {
            "CPU seconds": time.process_time() - start,
            "features": len(fits[-1].support),
            "AUC": auc(B, fits[-1].coef),
        }
    return table, {"every fit is certified": converged}


ALL = recovery, screening, one_graph, two_graphs, response_tree, smoothing, confounding, full_size
