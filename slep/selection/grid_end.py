"""How far the default grid of cross-validation must be extended below its smallest lambda.

It is not enough that the score has passed its best value. Without standardising, a column of small
scale enters many decades after the others, and until then the score may stay flat or get worse. The
residuals reveal such a column.
"""

import math

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Array
from slep.penalties import Penalty
from slep.selection.fitter import PathFitter
from slep.selection.residuals import Residuals
from slep.solve import Fit, Path, RelaxedPath, StationaryPath

# The grid's first stretch ends at this share of lambda_max, and none starts below the second.
FIRST_RATIO, LEAST_RATIO = 0.01, 1e-30
# The grid ends once a fit leaves this share of the null deviance unexplained.
UNEXPLAINED = 1e-3
# If half a decade of lambda lowers the deviance by less than these shares, a path is at rest, or
# on a plateau.
AT_REST, PLATEAU = 1e-4, 0.05
# A column is of small scale if the usual one in the model has this many times its spread.
SMALL_SCALE = 3
# A feature that stays out with this many times the gradient of those in use is being kept out.
KEPT_OUT = 1e6
# A score statistic below this belongs to a constant column, or to a copy of one in the model.
NEGLIGIBLE = 1e-3


def decades_to_add(
    fitter: PathFitter, fits: Path, cost: Array, margin: float, per_decade: float
) -> int:
    """`fits` is the path on all rows, and `cost` its mean held-out score, lower being better.

    `margin` is the standard error of the best, and the grid has `per_decade` lambdas per decade.
    """
    if not fits.lambda_max or fits.lambdas[-1] <= LEAST_RATIO * fits.lambda_max:
        return 0
    if isinstance(fits, StationaryPath) and not fits.converged[-1]:  # it has ended in separation
        return 0
    residuals, earlier = Residuals(fitter, fits), -1 - math.ceil(per_decade / 2)
    deviance = residuals.deviance(-1)
    if deviance <= UNEXPLAINED * residuals.deviance(0):
        return 0
    least, gain = cost.min() + 1e-14 * abs(cost.min()), 1 - deviance / residuals.deviance(earlier)
    # These paths leave coefficients free, so the score jumps whenever a feature enters.
    frees = isinstance(fits, RelaxedPath | StationaryPath)
    has_turned = cost[-math.ceil(per_decade / (2 if frees else 10)) :].min() > least
    if not has_turned and gain > AT_REST:
        return 1
    if not (used := _used(fits[-1])).any():
        return 0
    columns = residuals.columns()
    gradients, level = columns.gradients, columns.gradients[used].max()
    if frees:  # a free coefficient has no gradient
        level = residuals.columns(0).gradients[used].max() * fits.lambdas[-1] / fits.lambdas[0]
    may_enter = (columns.evidence > NEGLIGIBLE) & (gradients < KEPT_OUT * level)
    out = fitter.penalty.excluded(len(used)) if isinstance(fitter.penalty, Penalty) else None
    if out is not None:
        may_enter[out] = False
    is_small = SMALL_SCALE * columns.spreads < np.median(columns.spreads[used])
    # Noise seldom gives so many columns a statistic above this.
    is_telling = columns.evidence > math.sqrt(2 * math.log(2 * used.size))
    awaited = may_enter & is_telling & ~_used(fits[earlier]) & (is_small | ~used)
    # That statistic understates a column that is correlated with those in use.
    outside, is_flat = may_enter & ~used, gain < PLATEAU and cost[-1] <= least + margin
    if not has_turned:
        awaited |= outside
    elif not awaited.any() and (small := outside & is_small).any():
        helps = is_flat or columns.explain_more(small, used) or columns.explain_more(outside, used)
        awaited = small & helps
    is_late = is_small & (not fitter.options.get("standardize"))
    # An added ridge leaves residuals at any lambda. Wait only for what has not yet had its turn.
    if isinstance(fits, RelaxedPath) and fits.added_ridge[-1]:
        awaited &= is_late & (gradients < level)
    elif frees and (is_late & used & ~_used(fits[earlier])).any():
        return 1  # it has just entered, and may not have done so in the folds
    # A feature enters about where its gradient meets that of the features in use.
    return max(math.ceil(math.log10(level / gradients[awaited].max())), 1) if awaited.any() else 0


def _used(fit: Fit) -> NDArray[np.bool_]:
    return fit.coef.reshape(len(fit.coef), -1) != 0
