"""slep.path on the scale of MATLAB's lasso, where every loss is a mean over the samples."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from slep._core.samples import read_tasks
from slep._core.types import Array, MatrixLike
from slep._core.warnings import warnings_reworded
from slep.bridge.certified.elastic_net import ElasticNet
from slep.penalties import Penalty
from slep.selection.criteria import select_by_bic
from slep.selection.criterion_curve import CriterionCurve
from slep.solve import Path, RelaxedPath, path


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
    lambdas = lambdas if relative else alpha * scale.total * lambdas
    options["ridge"] = scale.total * ridge
    with warnings_reworded(scale.of_message):
        if alpha == 1:
            return scale.of_path(path(A, y, penalty, lambdas, relative=relative, **options))
        tol, most, progress = (
            options.pop(key, None) for key in ("tol", "max_features", "progress")
        )
        options = {"sample_weight": None, "rows": None} | options
        problem = ElasticNet(A, y, penalty, slope=(1 - alpha) / alpha, **options)
        lambdas = lambdas * problem.lambda_max if relative else lambdas
        return scale.of_path(problem.solve(lambdas, tol, None, most, progress))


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
        if isinstance(fits, RelaxedPath):
            fits = replace(fits, added_ridge=fits.added_ridge / self.total)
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
