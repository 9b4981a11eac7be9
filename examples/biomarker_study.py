"""How many biomarkers predict a diagnosis, and how well?

This repeats the study in Thulasiram's thesis (2011): rank the features by stability selection, and
score the best-ranked by cross-validated ridge logistic regression. The thesis ranks once, on all
samples, so the ranking has seen the rows that are then held out, and the accuracy is inflated. Here
the ranking is also repeated inside each fold. On pure noise only that procedure scores about 0.5.

Without a file it uses the Wisconsin breast cancer data (Street, Wolberg and Mangasarian), which
comes with scikit-learn. docs/selection.md shows how to run it on public Alzheimer's data.
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import StratifiedKFold

import slep
from slep.penalties import L1

RATIOS = 0.025 * np.arange(1, 13)
RIDGE = 0.05
MODEL = {"loss": "logistic", "standardize": True}


def stability(A, y, runs):
    """With these small ratios the greatest frequency saturates, so the mean ranks better."""
    return slep.stability_selection(
        A, y, L1(), RATIOS, relative=True, score="mean", n_runs=runs, random_state=0, **MODEL
    )


def right_labels(A, y, train, test, features):
    A = A[:, features]
    fit = slep.fit(A[train], y[train], L1(), 0, ridge=RIDGE, **MODEL)
    return np.sum(fit.predict(A[test]) == y[test])


def accuracies(A, y, sizes, folds, runs):
    """For each number of features: with the ranking made inside each fold, and made once."""
    right = np.zeros((len(sizes), 2))
    once = stability(A, y, runs).ranking
    for train, test in StratifiedKFold(folds, shuffle=True, random_state=0).split(A, y):
        inside = stability(A[train], y[train], runs).ranking
        for i, size in enumerate(sizes):
            right[i] += [right_labels(A, y, train, test, best[:size]) for best in (inside, once)]
    return right / len(y)


def on_noise(sets, folds, runs):
    """The mean accuracies of the best 20 of 305 features that are unrelated to the labels."""
    noise, y = np.random.default_rng(0).standard_normal((sets, 100, 305)), np.arange(100) % 2
    return np.mean([accuracies(A, y, [20], folds, runs)[0] for A in noise], axis=0)


def read(file, label):
    """The features, with one column for each level of a category, and the labels."""
    if file is None:
        return load_breast_cancer(return_X_y=True, as_frame=True)
    table = pd.read_csv(file)
    labels = table.pop(label)
    return pd.get_dummies(table, dtype=float), labels


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", help="a CSV file with one row per sample")
    parser.add_argument("--label", default="Class", help="its column with the two classes")
    parser.add_argument("--runs", type=int, default=100, help="half-samples for each ranking")
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--noise", type=int, default=20, help="data sets of pure noise")
    given = parser.parse_args(arguments)

    table, labels = read(given.file, given.label)
    (m, n), commonest = table.shape, labels.value_counts(normalize=True).max()
    print(f"{m} samples, {n} features; always naming the larger class scores {commonest:.3f}\n")
    print(stability(table, labels, given.runs).to_frame().head(10).round(2), end="\n\n")

    sizes = [size for size in (1, 2, 5, 10, 20, 40, 70) if size < n] + [n]
    found = accuracies(table.to_numpy(float), labels.to_numpy(), sizes, given.folds, given.runs)
    scores = pd.DataFrame(found, sizes, ["ranked in each fold", "ranked once (inflated)"])
    if given.noise:
        scores.loc["20 of pure noise"] = on_noise(given.noise, given.folds, given.runs)
    print(scores.rename_axis("features").round(3))
    return scores


if __name__ == "__main__":
    main()
