"""Sparse linear mixed models: LMM-Lasso (Rakitsch et al., 2013) and TgSLMM (Liu et al., 2017)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from slep._core.drafts import FilePath
from slep._core.features import check_width, matched, names_in
from slep._core.labels import row_labels
from slep._core.samples import check_pairing, read_rows
from slep._core.types import Array, ArrayLike, Indices, MatrixLike
from slep._ext.core import arguments
from slep.genetics.cohorts import Cohort
from slep.genetics.columns import as_columns, check_rows, check_size, dense, read_traits, reciprocal
from slep.genetics.graphs import shared_responses
from slep.genetics.mixed_model import MixedModel, NewSamples
from slep.genetics.null_model import Likelihood, NullFit, Sharing
from slep.genetics.whitening import Whitener, whitened_problem, whitened_traits
from slep.losses import LossLike, least_squares
from slep.penalties import Penalty
from slep.penalties.base import PenaltyMaker
from slep.penalties.staged import Staged
from slep.solve import Fit, Path, path
from slep.solve.linear_model import LinearModel, Terms
from slep.solve.naming import response_names_of
from slep.solve.progress import with_own_steps


class _Mixed(LinearModel):
    """What the fits and the paths of a mixed model add to their tables and printed forms."""

    covariate_coef: Array
    null: NullFit
    _model: MixedModel

    def _unpenalised_terms(self) -> Terms:
        effects = np.moveaxis(self.covariate_coef, -len(self.coef_shape), 0)
        given = names_in((self._model.covariates,))
        names = [f"(covariate {j})" for j in range(len(effects))] if given is None else given
        return super()._unpenalised_terms() + list(zip(names, effects, strict=True))

    def _notes(self) -> list[str]:
        return [f"heritability: {self.null.describe(tuple(map(str, self.output_labels)))}"]

    def _new_samples(
        self, A: MatrixLike, kinship: ArrayLike | None, covariates: ArrayLike | None
    ) -> NewSamples:
        check_rows(A=A, kinship=kinship, covariates=covariates)
        used = self._model.used(self.support)
        if type(A) is np.ndarray and A.dtype.kind in "iu":  # bytes stay bytes, and hold no NaN
            check_width(A, self.coef_shape[0], "A")
            columns = A[..., used]
        else:
            columns = self.columns(A, used)
        return self._model.new_samples(columns, used, kinship, covariates)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MixedFit(Fit, _Mixed):
    """A Fit of the whitened problem, with coef and intercept in the units of the data.

    Attributes:
        covariate_coef: One entry a covariate, or covariates x traits.
        null: The NullFit, which holds δ, σ² and the heritabilities.
    """

    covariate_coef: Array = field(repr=False)
    null: NullFit
    _model: MixedModel = field(repr=False)

    def decision(  # type: ignore[override]
        self, A: MatrixLike, kinship: ArrayLike | None = None, covariates: ArrayLike | None = None
    ) -> Array:
        """The fixed effects, plus the best linear prediction of the random ones.

        Args:
            A: The markers of new samples, which are found as in Fit.columns. A kinship that was
                built from the markers uses all that varied, whatever their coefficients.
            kinship: New samples x training samples, if the model was fitted with a given kinship.
            covariates: Those of the new samples, if the model has any. Named ones go by name.
        """
        return self._predict(self._new_samples(A, kinship, covariates))

    predict = decision  # type: ignore[assignment]

    def save(self, path: FilePath) -> None:
        """Refused, since a prediction needs the training samples."""
        raise ValueError(
            "a mixed model cannot be saved as a model file: its random effects need the training "
            "samples; keep its fixed effects with to_frame(), or pickle it"
        )

    def _predict(self, samples: NewSamples) -> Array:
        coef = self.coef.reshape(len(self.coef), -1)
        leading = np.tile(self.intercept, (int(self._model.intercept), 1))
        effects = np.vstack([leading, self.covariate_coef.reshape(-1, coef.shape[1])])
        return self._model.predict(coef, effects, samples).reshape(-1, *self.coef.shape[1:])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MixedPath(Path, _Mixed):
    """A Path of MixedFits.

    Attributes:
        covariate_coef: That of each fit.
        null: The NullFit, which holds δ, σ² and the heritabilities.
        penalty: The one that was used, as built from the whitened traits.
    """

    covariate_coef: Array
    null: NullFit
    penalty: Penalty
    _model: MixedModel

    @overload
    def __getitem__(self, i: int) -> MixedFit: ...
    @overload
    def __getitem__(self, i: slice) -> list[Fit]: ...
    def __getitem__(self, i: int | slice) -> MixedFit | list[Fit]:
        if isinstance(i, slice):
            return super().__getitem__(i)
        fit = super().__getitem__(i)
        effects = self.covariate_coef[i]
        return MixedFit(**vars(fit), covariate_coef=effects, null=self.null, _model=self._model)

    def decision(  # type: ignore[override]
        self, A: MatrixLike, kinship: ArrayLike | None = None, covariates: ArrayLike | None = None
    ) -> Array:
        """That of each fit; see MixedFit.decision."""
        return self._predict(self._new_samples(A, kinship, covariates))

    predict = decision  # type: ignore[assignment]

    def deviations_of(self, features: Indices) -> Array:
        """Those of the markers, since `variances` belongs to the whitened problem."""
        return dense(self._model.X, features, "A").std(axis=0)[:, None]

    def held_out(self, rows: ArrayLike) -> Array:
        """Each fit's predictions for these rows of the A that was given."""
        return self._predict(self._model.held_out(read_rows(rows, self._model.A.shape[0], "rows")))

    def _predict(self, samples: NewSamples) -> Array:
        return np.array([self[i]._predict(samples) for i in range(len(self))])


@with_own_steps
def mixed_path(
    A: MatrixLike,
    y: ArrayLike,
    penalty: Penalty | PenaltyMaker,
    lambdas: ArrayLike | Callable[[MixedModel, Penalty], Array] | None = None,
    loss: LossLike = "squares",
    intercept: bool = True,
    tol: float = 1e-6,
    *,
    kinship: ArrayLike | Literal[False] | None = None,
    covariates: ArrayLike | None = None,
    delta: ArrayLike | None = None,
    reml: bool = True,
    shared_delta: bool = False,
    separate_variances: bool | None = None,
    standardize: bool = False,
    sample_weight: ArrayLike | None = None,
    rows: ArrayLike | None = None,
    **options: Any,
) -> MixedPath:
    """Estimate each trait's δ and σ² without markers, whiten the data, and solve with slep.path.

        ½ Σ_t r_tᵀ(K + δ_t·I)⁻¹r_t / σ_t² + lam·Ω(x),    r_t = y_t - A·x_t - W·α_t

    A σ² that the traits share is left out of this sum, as in the papers. Ω sees the effects in the
    units of the traits, so put several traits on one scale.

    L1() gives LMM-Lasso, and TreeGuided() gives TgSLMM. To resample, give this function as the
    solver of cross_validate or stability_selection: each resample then has its own K, δ and tree.

    Args:
        A: Genotypes, or a matrix of samples x markers.
        y: One trait, or samples x traits. Each is fitted on the samples where it is not NaN.
        penalty: From slep.penalties, or a function that builds one from A and the whitened y.
        kinship: K, with one row and column for each row of A. By default it is built from the
            training rows. False stands for K = 0: covariates without a random effect.
        covariates: The columns of W beside the intercept. They are never penalised.
        delta: δ, if it is known: one per trait, or a single number, which implies shared_delta.
        reml, shared_delta, separate_variances: As in null_fit.
        standardize: Whether the penalty, and the kinship that is built, see columns of variance 1.
        sample_weight: Only 0 and 1, a sample or an entry of y; 0 marks a value as missing.
        rows: The training samples, as indices or a mask.
        options: Those of slep.path, but for start.
    """
    loss = least_squares(loss, "a mixed model")
    if options.get("start") is not None:
        raise ValueError("a mixed model takes no start")
    Y = check_size(read_traits(shared_responses(A, y, "a mixed model"), "y"), "y")
    check_pairing(A, y, sample_weight, rows)
    check_rows(A=A, y=y, kinship=kinship, covariates=covariates)
    ids = next((ids for ids in map(row_labels, (kinship, A, y)) if ids is not None), None)
    (A,), features = matched([A], ["A"])
    A = as_columns(A, "A")
    if len(Y) != A.shape[0]:
        raise ValueError(f"y has {len(Y)} rows but A has {A.shape[0]}; give one a sample")
    Y[_unweighted(sample_weight, Y.shape)] = np.nan
    chosen = None if rows is None else read_rows(rows, len(Y), "rows")
    if chosen is not None and len(np.unique(chosen)) < len(chosen):
        raise ValueError(
            "rows repeats a sample, whose copies would share their noise; give it once"
        )
    intercept = arguments.switch(intercept, "intercept")
    standardize = arguments.switch(standardize, "standardize")
    model = MixedModel(A, Y, chosen, kinship, covariates, intercept, standardize, ids)
    known = None if delta is None else _known_delta(delta, Y.shape[1])
    is_single = kinship is False if known is None else isinstance(known, float)
    shared_delta = arguments.switch(shared_delta, "shared_delta")
    shared = Sharing.of(is_single or shared_delta, separate_variances)
    if shared.delta and isinstance(known, np.ndarray):
        raise ValueError("delta has one entry per trait, but they are to share it; give one number")
    parts = model.cohorts()
    likelihood = Likelihood(parts, arguments.switch(reml, "reml"), shared)
    null = likelihood.best() if known is None else likelihood.estimates(known)
    model.whiteners = _whiteners(parts, null, shared, Y.shape[1])

    if callable(penalty) and not isinstance(penalty, type):
        penalty = penalty(model.X, whitened_traits(model.whiteners, model.Y.shape))
    if not isinstance(penalty, Penalty):
        raise ValueError(
            f"penalty is {penalty!r:.60}; it must be an instance from slep.penalties, or a "
            "function that builds one"
        )
    if isinstance(penalty, Staged):
        raise ValueError(f"a mixed model takes no {type(penalty).__name__}; use L1 or another norm")
    penalty = penalty.for_features(names_in(features))
    if callable(lambdas):  # associate finds its threshold in the whitened model
        lambdas = lambdas(model, penalty)
    # Without an intercept a constant column is a feature like any other.
    means, scales = model.means, model.scales
    if not intercept:
        means = np.zeros_like(means)
        scales = np.where(scales > 0, scales, np.abs(reciprocal(model.means)) if standardize else 1)
    X, white, weights = whitened_problem(model.whiteners, model.X, means, scales)
    fits = path(X, white, penalty, lambdas, loss, False, tol, sample_weight=weights, **options)
    names = {"features": features, "response_names": response_names_of(y)}
    return _restored(fits, scales, model, np.shape(y)[1:], null=null, penalty=penalty, **names)


def mixed_fit(
    A: MatrixLike, y: ArrayLike, penalty: Penalty | PenaltyMaker, lam: float, **options: Any
) -> MixedFit:
    """One fit of mixed_path, whose options it takes."""
    return mixed_path(A, y, penalty, [arguments.nonnegative(lam, "lam")], **options)[0]


def _known_delta(delta: ArrayLike, count: int) -> float | Array:
    if arguments.real_array(delta, "delta").ndim == 0:
        return arguments.positive(delta, "delta")
    deltas = arguments.vector(delta, "delta", count, "trait")
    arguments.positive(deltas.min(), "delta")
    return deltas


def _whiteners(parts: list[Cohort], null: NullFit, shared: Sharing, count: int) -> list[Whitener]:
    deltas = np.full(count, null.delta)
    variances = np.full(count, 1.0 if shared.variance else null.variance)
    # A trait that the covariates explain fully is 0, so any weight gives it the same fit.
    variances = np.where(variances > 0, variances, ((variances * deltas).max() or 1) / deltas)
    return [Whitener(part, deltas[part.traits], variances[part.traits]) for part in parts]


def _restored(
    fits: Path, scales: Array, model: MixedModel, tail: tuple[int, ...], **more: Any
) -> MixedPath:
    fits.nonzeros.data[:] *= scales[fits.nonzeros.indices // model.Y.shape[1]]
    effects = model.fixed_effects(fit.coef for fit in fits)
    effects = effects.reshape(len(fits), model.W.shape[1], *tail)
    changes: dict[str, Any] = {
        "coef_shape": (len(scales), *tail),
        "intercept": effects[:, 0] if model.intercept else np.zeros((len(fits), *tail)),
        "covariate_coef": effects[:, int(model.intercept) :],
    }
    return MixedPath(**vars(fits) | changes | more, _model=model)


def _unweighted(sample_weight: ArrayLike | None, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    weights = np.ones(shape[0]) if sample_weight is None else sample_weight
    weights = arguments.finite_array(weights, "sample_weight")
    if weights.shape not in (shape, shape[:1]) or not np.isin(weights, (0, 1)).all():
        raise ValueError(
            "a mixed model takes a sample_weight of 0 or 1 only, for each sample or each entry of y"
        )
    return np.broadcast_to(weights.T == 0, shape[::-1]).T
