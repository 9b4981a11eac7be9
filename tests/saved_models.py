"""One model of each kind that a file can hold, with samples to predict.

To store samples of a new version of the format: python tests/saved_models.py tests/stored/models-2
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import slep
from slep.genetics import Genotypes
from slep.genetics.markers import Markers
from slep.penalties import L1, Group

M = 40


def waves(n):
    """Numbers from -1 to 1 that depend on no random generator."""
    steps = np.arange(M * n, dtype=float).reshape(M, n)
    return np.sin(steps * np.sqrt(steps))  # a power would be rounded differently by processors


def table():
    A, rows = waves(3), np.arange(M)
    columns = {
        "patient": [f"p{i}" for i in rows],
        "age": np.where(rows % 7 == 3, np.nan, 50 + 10 * A[:, 0]),
        "site": np.array(["east", "süd", "west", None])[rows % 4],
        "dose": A[:, 1],
        "stage": pd.Categorical(rows % 3),
    }
    return pd.DataFrame(columns), pd.Series(A[:, 0] + (rows % 4 == 1) + A[:, 2] / 2, name="risk")


def genotypes(n, names=None):
    counts = np.round(1 + waves(n))
    counts[::6, ::2] = np.nan
    G = Genotypes(counts, name=[f"rs{j}" for j in range(n)] if names is None else names)
    own = G.markers
    G.markers = Markers(own.name, own.chromosome, own.position, np.full(n, "A"), np.full(n, "G"))
    return G


def samples():
    A, T = waves(6), table()[0]
    return {
        "huber": A,
        "table": T,
        "classes": pd.DataFrame(A, columns=[3, 1, 4, 15, 9, 2]),
        "tasks": [T[:20], T[20:]],
        "wide": pd.DataFrame(waves(900)).add_prefix("gene"),
        "markers": genotypes(900),
    }


def models():
    A, y = samples(), table()[1]
    share = {"lam": 0.3, "relative": True}
    groups = Group({"person": ["age", "stage"], "care": ["site", "dose"]})
    kinds = np.eye(3)[A["huber"][:, :3].argmax(axis=1)]
    outcome = (y > 0.3).map({True: "ill", False: "well"})
    raw = {"on_missing": "impute", "standardize": True} | share
    return {
        "huber": slep.fit(A["huber"], y.to_numpy(), L1(), loss=slep.losses.Huber(0.3), **share),
        "table": slep.fit(A["table"], outcome, groups, loss="logistic", **raw),
        "classes": slep.fit(A["classes"], kinds, Group(), loss="logistic", **share).with_names(
            classes=[10, 20, 30]
        ),
        "tasks": slep.fit(A["tasks"], [y[:20], y[20:]], L1(), **raw).with_names(
            tasks=["early", "late"], task_column="phase"
        ),
        "wide": slep.fit(A["wide"], A["wide"][["gene7", "gene800"]], L1(), 0.8, relative=True),
        "markers": slep.fit(
            A["markers"], A["markers"].toarray([4])[:, 0], L1(), 0.6, relative=True
        ),
    }


if __name__ == "__main__":
    folder, answers = Path(sys.argv[1]), {}
    folder.mkdir()
    for name, fit in models().items():
        fit.save(folder / f"{name}.json")
        methods = ["decision", "predict", *(["predict_proba"] if fit.loss.has_classes else [])]
        answers[name] = {
            method: np.array(getattr(fit, method)(samples()[name])).tolist() for method in methods
        }
    (folder / "predictions.json").write_text(json.dumps(answers) + "\n")
