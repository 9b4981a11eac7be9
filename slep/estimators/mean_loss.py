"""Paths on scikit-learn's scale, where every loss is a mean over the samples."""

import math
from dataclasses import replace
from typing import Any

from slep._core.features import TaskFeatures
from slep._core.types import Array, LabelArray, MatrixLike
from slep.losses import as_loss
from slep.selection.fitter import named, rebuilt_path
from slep.selection.protocols import PenaltyLike
from slep.solve import Path


def mean_loss_path(
    A: MatrixLike, y: LabelArray, penalty: PenaltyLike, lambdas: Array, **options: Any
) -> Path:
    """slep.path with the loss averaged over the rows that it fits, and not summed."""
    if as_loss(options["loss"]).is_mean:
        return rebuilt_path(A, y, penalty, lambdas, **options)
    weights, rows = options.get("sample_weight"), options["rows"]
    if weights is None:
        total = float(len(y if rows is None else rows))
    else:
        total = (weights if rows is None else weights[rows]).sum() / math.prod(weights.shape[1:])
    options["ridge"] *= total
    fits = rebuilt_path(
        A, y, penalty, lambdas if options["relative"] else lambdas * total, **options
    )
    return replace(
        fits,
        lambdas=fits.lambdas / total if options["relative"] else lambdas.copy(),
        lambda_max=fits.lambda_max / total,
        objective=fits.objective / total,
        gap=fits.gap / total,
    )


def named_path(features: TaskFeatures, *arguments: Any, **options: Any) -> Path:
    return named(mean_loss_path(*arguments, **options), features)
