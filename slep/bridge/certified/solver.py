"""slep.path on the scale of MATLAB's lasso, where every loss is a mean over the samples."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from slep._core.samples import read_tasks
from slep._core.types import Array, MatrixLike
from slep._core.warnings import held, warn_caller
from slep.bridge.certified.wording import warnings_reworded
from slep.penalties import Penalty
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
    total = 1.0 if options["loss"].is_mean else total_weight(A, y, options)
    solve = partial(path, A=A, y=y, penalty=penalty, **options)
    with warnings_reworded(partial(_on_our_scale, total=total, alpha=alpha)):
        if alpha == 1:
            given = lambdas if relative else total * lambdas
            fits = solve(lambdas=given, relative=relative, ridge=total * ridge)
        else:
            fits = _elastic_net(solve, lambdas, relative, total, alpha, total * ridge)
    return replace(
        fits,
        lambdas=fits.lambdas / (alpha * total) if relative else lambdas[: len(fits)],
        lambda_max=fits.lambda_max / (alpha * total),
        objective=fits.objective / total,
        gap=fits.gap / total,
    )


def total_weight(A: MatrixLike, y: Any, options: dict[str, Any]) -> float:
    """That of the samples in use. A sample counts once, however many responses it has."""
    weights, rows, on_missing, offset = map(
        options.get, ("sample_weight", "rows", "on_missing", "offset")
    )
    tasks, _ = read_tasks(A, y, weights, rows, options["loss"], on_missing or "error", offset)
    return sum(
        task.mass(task.rows).sum() / (1 if task.weights is None else task.weights[0].size)
        for task in tasks
    )


def _on_our_scale(message: str, total: float, alpha: float) -> str:
    return re.sub(
        r"lam=(\S+) the duality gap is ([^\s,]+)",
        lambda own: (
            f"lam={float(own[1]) / (alpha * total):.6g} the duality gap is "
            f"{float(own[2]) / total:.3g}"
        ),
        message,
    )


def _elastic_net(
    solve: "partial[Path]", lambdas: Array, relative: bool, total: float, alpha: float, ridge: float
) -> Path:
    """The ridge falls with lambda, so each fit is a problem of its own. It starts at the last."""
    heard: list[tuple[str, type[Warning]]] = []
    token, parts, most = held.set(heard), list[Path](), solve.keywords.get("max_features")
    try:
        greatest = solve(lambdas=[1], relative=True, ridge=ridge).lambda_max
        for lam in lambdas * (greatest if relative else alpha * total):
            start = parts[-1][0] if parts else None
            parts.append(solve(lambdas=[lam], ridge=ridge + lam * (1 - alpha) / alpha, start=start))
            if most is not None and len(parts[-1].support) > most:
                break
    finally:
        held.reset(token)
    for category, message in {category: message for message, category in heard}.items():
        warn_caller(message, category)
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
