"""One model of each kind that a file can hold, with samples to predict.

To store samples of a new version of the format: python tests/saved_models.py tests/stored/models-3
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import slep
from slep.genetics import Genotypes
from slep.genetics.markers import Markers
from slep.losses import Cox
from slep.penalties import L1, Group
from slep.solve.saving import VERSION

M = 40
STORED = Path(__file__).parent / "stored"


def stored_file(name):
    (file,) = STORED.glob(f"models-*/{name}.json")
    return file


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
        "offset": A,
        "poisson": T,
        "multinomial": A,
        "two_classes": T,
        "cox": pd.DataFrame(A).add_prefix("x"),
        "cox_tasks": [A[:20], A[20:]],
    }


OFFSET, WARD = waves(2)[:, 0] / 3, np.array(["süd", "north", "east"])[np.arange(M) % 3]
# What the predictions of a model need beside its samples, and what its survival curves need.
OFFSETS = {name: {"offset": OFFSET} for name in ("offset", "poisson", "cox")}
STRATA = {"cox": {"strata": WARD}, "cox_tasks": {}}


def answers(name, fit):
    A, offset = samples()[name], OFFSETS.get(name, {})
    methods = ["decision", "predict", *(["predict_proba"] if fit.loss.has_classes else [])]
    found = {method: np.array(getattr(fit, method)(A, **offset)) for method in methods}
    if name in STRATA:
        found["survival"] = np.array(fit.survival(A, [0, 1.5, 3, 99], **offset, **STRATA[name]))
    return found


def models():
    A, y = samples(), table()[1]
    share = {"lam": 0.3, "relative": True}
    groups = Group({"person": ["age", "stage"], "care": ["site", "dose"]})
    kinds = np.eye(3)[A["huber"][:, :3].argmax(axis=1)]
    outcome = (y > 0.3).map({True: "ill", False: "well"})
    counts = np.round(np.exp(y))
    times = np.round(4 - 2 * A["huber"][:, 0] + waves(5)[:, 4])
    fates = pd.DataFrame({"months": times, "died": np.arange(M) % 4 > 0, "ward": WARD})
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
        "offset": slep.fit(A["offset"], y, L1(), offset=OFFSET, **share),
        "poisson": slep.fit(
            A["poisson"], counts, groups, loss="poisson", offset=OFFSET, **raw
        ).with_names(offset_column="log years"),
        "multinomial": slep.fit(A["multinomial"], kinds, Group(), loss="multinomial", **share),
        "two_classes": slep.fit(A["two_classes"], outcome, L1(), loss="multinomial", **raw),
        "cox": slep.fit(A["cox"], fates, L1(), loss=Cox("breslow"), offset=OFFSET, **share),
        "cox_tasks": slep.fit(
            A["cox_tasks"], [fates.iloc[:20, :2], fates.iloc[20:, :2]], Group(), loss="cox", **share
        ),
    }


if __name__ == "__main__":
    folder, stored = Path(sys.argv[1]), {}
    folder.mkdir()
    for name, fit in models().items():
        fit.save(file := folder / f"{name}.json")
        if json.loads(file.read_text())["version"] < VERSION:
            file.unlink()  # an earlier folder has it
        else:
            stored[name] = {method: own.tolist() for method, own in answers(name, fit).items()}
    (folder / "predictions.json").write_text(json.dumps(stored) + "\n")
