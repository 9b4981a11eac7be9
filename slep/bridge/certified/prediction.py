"""slep_predict: make a Path of a struct's chosen fits, and put its answers in MATLAB's axes."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse

from slep._core.coding import Coding
from slep._core.features import TaskFeatures
from slep._core.labels import as_labels
from slep._core.sparse import is_sparse
from slep._core.types import Array, Indices
from slep.bridge.certified import data, values
from slep.bridge.certified.options import Options
from slep.bridge.certified.structs import NOTHING
from slep.bridge.certified.wording import Refusal
from slep.losses import BY_NAME, Baseline, Loss
from slep.solve import Path
from slep.solve.naming import class_counts
from slep.solve.results import Nonzeros

OPTIONS = ["Type", "Index", "Lambda", "Offset", "Times", "Strata"]
# Each rule of 'Index', its field, and where that comes from.
RULES = {
    "best": ("IndexBest", "slep_cv, or slep_path with 'Criterion'"),
    "1se": ("Index1SE", "slep_cv"),
}
_RULE_ALIASES = {"one_se": "1se"}
_TYPE_ALIASES = {"labels": "label", "class": "label", "probabilities": "probability"}


class Fields:
    """The fields of a struct that may have been saved, loaded and edited."""

    def __init__(self, struct: Any, name: str) -> None:
        if not isinstance(struct, dict):
            raise values.wrong(name, struct, "the struct that slep_path or slep_cv returned")
        self.struct, self.name = struct, name

    def __getitem__(self, field: str) -> tuple[Any, str]:
        """The value and its name."""
        if field not in self.struct:
            raise Refusal(f"{self.name} has no field {field}, as those of slep_path and slep_cv do")
        return self.struct[field], f"{self.name}.{field}"

    def is_empty(self, field: str) -> bool:
        return values.is_empty(self[field][0])

    def matrix(self, field: str, rows: int | None, columns: int) -> Array:
        found, name = values.numbers(*self[field]), self[field][1]
        if found.shape != (wanted := (len(found) if rows is None else rows, columns)):
            raise values.wrong(name, found, f"{wanted[0]} x {wanted[1]}, to suit the other fields")
        if not np.isfinite(found).all():
            raise Refusal(f"{name} holds NaN or Inf")
        return found


def slep_predict(struct: Any, A: Any, *pairs: Any) -> list[object]:
    """The predictions, and the times of survival curves."""
    fit, options = Fields(struct, "fit"), Options("slep_predict", pairs, OPTIONS, {})
    fits, samples = _path(fit, options), data.Samples(A)
    _check_samples(samples, fits, values.switch(*fit["HasTasks"]))
    kind, times = _read_type(options, fits.loss), NOTHING
    offset = samples.option(options, "Offset", data.offsets, may_be_one=True)
    if offset is None and fits.has_offset:
        raise Refusal(
            "the model was fitted with an offset, so give the 'Offset' of the new samples too. "
            "With 'Offset', 0 a Poisson model predicts the rate per unit of exposure"
        )
    if kind == "survival":
        times = options.get("Times", values.vector, fits.event_times)[None]
        strata = samples.option(options, "Strata", data.strata, may_be_one=True)
        found = fits.survival(A, times[0], strata, offset)
    else:
        options.refuse_unread(["Times", "Strata"], "unless 'Type' is 'survival'")
        found = _predictions(fits, kind, samples, offset)
    parts = [_fits_last(own) for own in samples.as_list(found)]
    return [parts if samples.has_tasks else parts[0], times]


def _predictions(fits: Path, kind: str, samples: data.Samples, offset: Any) -> Any:
    method = {"label": fits.predict, "probability": fits.predict_proba}.get(kind, fits.decision)
    found = method(samples.A, offset)
    if kind != "response":
        return found
    inverse_link = fits.loss.inverse_link
    return list(map(inverse_link, found)) if samples.has_tasks else inverse_link(found)


def _fits_last(found: Any) -> Any:
    if found.ndim > 3 and len(found) > 1:
        raise Refusal(
            "the probabilities of several responses and fits would have four dimensions; choose "
            "one fit by 'Index', or give 'Type', 'response' for those of the second class"
        )
    return found[0] if found.ndim > 3 else np.moveaxis(found, 0, -1)


def _read_type(options: Options, loss: Loss) -> str:
    kinds = ["response", "linear"]
    if loss.has_classes:
        kinds = ["label", "probability", *kinds]
    if loss.is_survival:
        kinds.append("survival")
    aliases = _TYPE_ALIASES if loss.has_classes else {}

    def read(value: Any, name: str) -> str:
        return values.choice(value, f"for the {loss.name} loss, {name}", kinds, aliases)

    return options.get("Type", read, kinds[0])


def _check_samples(samples: data.Samples, fits: Path, has_tasks: bool) -> None:
    if samples.has_tasks and not (has_tasks and len(samples.blocks) == fits.coef_shape[1]):
        fitted = f"{fits.coef_shape[1]} tasks" if has_tasks else "one matrix"
        raise Refusal(f"A is a cell of {len(samples.blocks)} tasks, but the fit is of {fitted}")
    for t, block in enumerate(samples.blocks, 1):
        if block.shape[1] != fits.coef_shape[0]:
            name = f"A{{{t}}}" if samples.has_tasks else "A"
            raise Refusal(
                f"{name} is {values.size_of(block)}, but the fit has {fits.coef_shape[0]} "
                "predictors; give one row per sample and one column per predictor"
            )


def _chosen(fit: Fields, lambdas: Array, options: Options) -> Indices:
    options.refuse_both("Index", "Lambda")
    if (wanted := options.get("Lambda", values.vector)) is not None:
        return np.array([_place_of(lam, lambdas) for lam in wanted])
    known = [rule for rule, (field, _) in RULES.items() if field in fit.struct]
    index, name = options.get("Index", None, [*known, "all"][0]), "'Index'"
    if isinstance(index, str):
        if (rule := values.choice(index, name, [*RULES, "all"], _RULE_ALIASES)) == "all":
            return np.arange(len(lambdas))
        if rule not in known:
            raise Refusal(f"'Index' is '{rule}', which needs a fit from {RULES[rule][1]}")
        index, name = fit[RULES[rule][0]]
    if not len(chosen := values.places(index, name, len(lambdas), "fits")):
        raise Refusal(f"{name} chooses no fit")
    return chosen


def _place_of(lam: float, lambdas: Array) -> int:
    nearest = int(np.abs(lambdas - lam).argmin())
    if not abs(lambdas[nearest] - lam) <= 1e-6 * lambdas[nearest]:
        raise Refusal(
            f"'Lambda' holds {lam:g}, at which there is no fit; the nearest is "
            f"fit.Lambda({nearest + 1}), which is {lambdas[nearest]:g}"
        )
    return nearest


def _path(fit: Fields, options: Options) -> Path:
    loss = BY_NAME[values.choice(*fit["Loss"], data.own_losses())]()
    lambdas = values.vector(*fit["Lambda"])
    chosen, intercept = _chosen(fit, lambdas, options), fit.matrix("Intercept", None, len(lambdas))
    k, unknown = len(intercept), np.full(len(chosen), np.nan)
    coef = _coefficients(*fit["B"], k, len(lambdas), chosen)
    n, is_vector = coef.shape[1] // k, k == 1 and not values.switch(*fit["HasTasks"])
    classes = values.labels(*fit["ClassNames"]).ravel() if loss.has_classes else None
    if classes is not None and len(classes) not in class_counts(loss, k):
        raise Refusal(f"fit.ClassNames has {len(classes)} entries, which does not suit fit.B")
    return Path(
        lambdas=lambdas[chosen],
        lambda_max=np.nan,
        nonzeros=Nonzeros(coef.data, coef.indices.astype(np.intp), coef.indptr.astype(np.intp)),
        coef_shape=(n,) if is_vector else (n, k),
        intercept=intercept[0, chosen] if is_vector else intercept.T[chosen],
        objective=unknown,
        gap=unknown,
        converged=np.ones(len(chosen), bool),
        iterations=np.zeros_like(chosen),
        classes=classes,
        features=_features(fit, n),
        loss=loss,
        has_offset=values.switch(*fit["HasOffset"]),
        baseline=_baseline(fit, k, len(lambdas)).of_fits(chosen) if loss.is_survival else None,
    )


def _coefficients(B: Any, name: str, k: int, count: int, chosen: Indices) -> Any:
    """As a CSR array with one row per chosen fit."""
    sides = [side for side in (k, count) if side > 1]
    if not values.is_numeric(B) or [side for side in B.shape[1:] if side != 1] != sides:
        raise values.wrong(name, B, " x ".join(map(str, ["predictors", *(sides or [1])])))
    if is_sparse(B) and k == 1:
        coef = scipy.sparse.csr_array(B[:, chosen].T)
    else:
        pages = values.numbers(B, name).reshape(-1, k, count, order="F").transpose(2, 0, 1)
        coef = scipy.sparse.csr_array(pages[chosen].reshape(len(chosen), -1))
    if not np.isfinite(coef.data).all():
        raise Refusal(f"{name} holds NaN or Inf")
    return coef


def _features(fit: Fields, n: int) -> TaskFeatures:
    if fit.is_empty("ImputedMeans"):
        return ()
    coding = replace(Coding.unnamed(n), on_missing="impute")
    means = fit.matrix("ImputedMeans", n, values.numbers(*fit["ImputedMeans"]).shape[1])
    return tuple(replace(coding, fills=own) for own in means.T)


def _baseline(fit: Fields, k: int, count: int) -> Baseline:
    rows = Fields(*fit["Baseline"])
    times = rows.matrix("Time", None, 1).ravel()
    tasks = values.from_1(rows.matrix("Task", len(times), 1).ravel(), rows["Task"][1], k, "tasks")
    strata = None
    opens = np.diff(tasks, prepend=-1) != 0
    if not rows.is_empty("Stratum"):
        strata = data.row_labels(*rows["Stratum"], len(times), rows["Time"][1])
        opens[1:] |= strata[1:] != strata[:-1]
    if len(set(tasks)) < k or (np.diff(times) <= 0)[~opens[1:]].any():
        raise Refusal(f"{rows.name} must have rising times for each task and stratum")
    firsts = np.flatnonzero(opens)
    return Baseline(
        times,
        rows.matrix("LogHazard", len(times), count).T,
        np.append(firsts, len(times)),
        tasks[firsts],
        None if strata is None else tuple(as_labels(strata[firsts])),
    )
