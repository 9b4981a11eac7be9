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
    """A fitted mixed model, as `mixed_fit` returns it.

    It is a `Fit` whose coef and intercept are in the units of the data. Its objective and gap refer
    to the problem of `mixed_path`.

    Attributes:
        covariate_coef: The coefficients of the covariates, with one column per trait if there are
            several.
        null: The `NullFit`, which holds δ, σ² and the heritabilities.
    """

    covariate_coef: Array = field(repr=False)
    null: NullFit
    _model: MixedModel = field(repr=False)

    def decision(  # type: ignore[override]
        self, A: MatrixLike, kinship: ArrayLike | None = None, covariates: ArrayLike | None = None
    ) -> Array:
        """Predict new samples: the fixed effects plus the best linear prediction of the random.

        Args:
            A: The markers of the new samples, matched as in `Fit.columns`. If the kinship was built
                from the markers, all that varied in training are needed, not only the selected
                ones.
            kinship: The kinship of the new samples (rows) to the training samples (columns). Give
                it if the model was fitted with a given kinship.
            covariates: The covariates of the new samples, if the model has any. Named columns are
                matched by name.

        Returns:
            One prediction per sample, with one column per trait if there are several.
        """
        return self._predict(self._new_samples(A, kinship, covariates))

    predict = decision  # type: ignore[assignment]

    def save(self, path: FilePath) -> None:
        """Raise a ValueError: a mixed model needs its training samples, so pickle it instead."""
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
    """The fits of `mixed_path`: a `Path` whose entries are of the class `MixedFit`.

    Attributes:
        covariate_coef: The coefficients of the covariates, with one entry per fit.
        null: The `NullFit`, which holds δ, σ² and the heritabilities.
        penalty: The penalty that was used. If a function was given, this is what it built.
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
        """Predict new samples with each fit. The arguments are those of `MixedFit.decision`."""
        return self._predict(self._new_samples(A, kinship, covariates))

    predict = decision  # type: ignore[assignment]

    def deviations_of(self, features: Indices) -> Array:
        """Return the standard deviations of these markers in the training data, as a column."""
        return dense(self._model.X, features, "A").std(axis=0)[:, None]

    def held_out(self, rows: ArrayLike) -> Array:
        """Predict these rows of the A that `mixed_path` was given, with one result per fit."""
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
    """Fit a path of sparse linear mixed models, which correct for related samples.

    Trait t is modelled as A·x_t + W·α_t plus noise with the covariance σ_t²·(K + δ_t·I). K is the
    kinship, and W holds the intercept and the covariates. δ and σ² are estimated first, without
    markers, as in `null_fit`. Each fit then minimises

        ½·Σ_t r_tᵀ·(K + δ_t·I)⁻¹·r_t / σ_t² + lam·Ω(x),    r_t = y_t - A·x_t - W·α_t

    If the traits share one σ², it is left out of this sum, as in the papers. Ω acts on effects in
    the units of the traits, so bring several traits to a common scale.

    The penalty `L1()` gives LMM-Lasso (Rakitsch et al., 2013), and `TreeGuided()` gives TgSLMM (Liu
    et al., 2017). Give this function as the solver of `slep.cross_validate` or
    `slep.stability_selection`, and each resample gets its own K, δ and tree.

    Args:
        A: `Genotypes`, or a matrix with one row per sample and one column per marker.
        y: One trait, or a matrix with one column per trait. Each trait is fitted on the samples
            where it is not NaN.
        penalty: A convex penalty from `slep.penalties`. Or a function that builds one from A and
            from y with the effect of the kinship removed.
        lambdas, intercept, tol: As in `slep.path`.
        loss: Only "squares" is supported.
        kinship: K, with one row and one column per row of A. By default the function `kinship`
            builds it from the training rows. False means K = 0: covariates, but no random effect.
        covariates: A matrix with one row per sample (default none). They are never penalised.
        delta: δ, if it is known: one value per trait, or a single number, which implies
            shared_delta. By default it is estimated.
        reml, shared_delta, separate_variances: As in `null_fit`.
        standardize: Whether the penalty, and a kinship built from A, act as if each column had
            variance 1 (default False).
        sample_weight: Only 0 or 1, per sample or per entry of y (default 1). A 0 marks a value as
            missing.
        rows: The training samples, as indices or a mask (default all). Indices must not repeat.
        options: Other keywords of `slep.path`, but not start.

    Returns:
        A `MixedPath`.
    """
    loss = least_squares(loss, "a mixed model")
    if options.get("start") is not None:
        raise ValueError("a mixed model takes no start; leave that argument out")
    Y = check_size(read_traits(shared_responses(A, y, "a mixed model"), "y"), "y")
    check_pairing(A, y, sample_weight, rows)
    check_rows(A=A, y=y, kinship=kinship, covariates=covariates)
    ids = next((ids for ids in map(row_labels, (kinship, A, y)) if ids is not None), None)
    (A,), features = matched([A], ["A"])
    A = as_columns(A, "A")
    if len(Y) != A.shape[0]:
        raise ValueError(f"y has {len(Y)} rows but A has {A.shape[0]}; give one per sample")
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
    """Fit one sparse linear mixed model, and return it as a `MixedFit`.

    lam is the weight of the penalty. The other arguments are those of `mixed_path`.
    """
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
