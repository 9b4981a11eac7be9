"""slep.path on the scale of MATLAB's lasso, where every loss is a mean over the samples."""

import re
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from slep._core.samples import read_tasks
from slep._core.types import Array, MatrixLike
from slep.bridge.certified.wording import warnings_reworded
from slep.penalties import Penalty
from slep.selection.criteria import select_by_bic
from slep.selection.criterion_curve import CriterionCurve
from slep.solve import Path, path
from slep.solve.results import Nonzeros

# The attributes of a Path that have one entry per fit, apart from its coefficients and baseline.
_PER_FIT = ("lambdas", "intercept", "objective", "gap", "converged", "iterations", "chosen_groups")


def mean_path(
    A: MatrixLike,
    y: Any,
    penalty: Penalty,
    lambdas: Array,
    *,
    relative: bool,
    alpha: float,
    ridge: float,
    **options: Any,
) -> Path:
    """Minimise the mean loss + lambda·(alpha·Ω + (1 - alpha)·½‖x‖²) + ridge·½‖x‖².

    The lambdas must fall. A fold has its own number of samples, so this is its solver too.
    """
    scale = _Scale(_total_weight(A, y, options), alpha, None if relative else lambdas)
    solve = partial(path, A=A, y=y, penalty=penalty, ridge=scale.total * ridge, **options)
    lambdas = lambdas if relative else alpha * scale.total * lambdas
    with warnings_reworded(scale.of_message, last_only=alpha < 1):
        if alpha == 1:
            return scale.of_path(solve(lambdas=lambdas, relative=relative))
        return scale.of_path(_elastic_net(solve, lambdas, relative, alpha))


def mean_criterion(
    A: MatrixLike,
    y: Any,
    penalty: Penalty,
    lambdas: Array | None,
    *,
    relative: bool,
    alpha: float,
    ridge: float,
    **options: Any,
) -> CriterionCurve:
    """slep.select_by_bic, likewise. It refuses a ridge of either kind."""
    scale = _Scale(_total_weight(A, y, options), 1, None if relative else lambdas)
    lambdas = lambdas if relative or lambdas is None else scale.total * lambdas
    with warnings_reworded(scale.of_message):
        curve = select_by_bic(
            A, y, penalty, lambdas, relative=relative, ridge=ridge + (1 - alpha), **options
        )
    return replace(curve, path=scale.of_path(curve.path))


class _Scale(NamedTuple):
    """The library's loss is `total` times ours. The lambdas that were `given` come back exactly."""

    total: float
    alpha: float
    given: Array | None

    def of_path(self, fits: Path) -> Path:
        unit, given = self.alpha * self.total, self.given
        return replace(
            fits,
            lambdas=fits.lambdas / unit if given is None else given[: len(fits)],
            lambda_max=fits.lambda_max / unit,
            objective=fits.objective / self.total,
            gap=fits.gap / self.total,
        )

    def of_message(self, message: str) -> str:
        def scaled(found: re.Match[str]) -> str:
            if found[1] == "lam=":
                return f"lam={float(found[2]) / (self.alpha * self.total):.5g}"
            return f"{found[1]}{float(found[2]) / self.total:.3g}"

        return re.sub(r"(lam=|the duality gap is )([^\s,]+)", scaled, message)


def _total_weight(A: MatrixLike, y: Any, options: dict[str, Any]) -> float:
    """1 for a loss that is a mean already. A sample counts once, whatever responses it has."""
    if options["loss"].is_mean:
        return 1
    weights, rows, on_missing, offset = map(
        options.get, ("sample_weight", "rows", "on_missing", "offset")
    )
    tasks, _ = read_tasks(A, y, weights, rows, options["loss"], on_missing or "error", offset)
    return sum(
        task.mass(task.rows).sum() / (1 if task.weights is None else task.weights[0].size)
        for task in tasks
    )


def _elastic_net(solve: "partial[Path]", lambdas: Array, relative: bool, alpha: float) -> Path:
    """The ridge falls with lambda, so each fit is a problem of its own. It starts at the last."""
    ridge, most, parts = solve.keywords["ridge"], solve.keywords.get("max_features"), list[Path]()
    greatest = solve(lambdas=[1], relative=True).lambda_max
    for lam in lambdas * (greatest if relative else 1):
        start = parts[-1][0] if parts else None
        parts.append(solve(lambdas=[lam], ridge=ridge + lam * (1 - alpha) / alpha, start=start))
        if most is not None and len(parts[-1].support) > most:
            break
    return replace(_joined(parts), lambda_max=greatest)


def _joined(parts: list[Path]) -> Path:
    """Paths of one fit each."""
    first = parts[0]
    changes: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts])
        for name in _PER_FIT
        if getattr(first, name) is not None
    }
    data, indices, _ = zip(*(part.nonzeros for part in parts), strict=True)
    starts = np.cumsum([0, *map(len, data)])
    changes["nonzeros"] = Nonzeros(np.concatenate(data), np.concatenate(indices), starts)
    if first.baseline is not None:
        logs = [part.baseline.log_hazards for part in parts if part.baseline]
        changes["baseline"] = replace(first.baseline, log_hazards=np.concatenate(logs))
    return replace(first, **changes)
