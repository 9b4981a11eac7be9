"""A loss is known by its traits, so a user's own works wherever those of slep do."""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.base import clone

import slep
from slep import losses
from slep._ext.certified.losses.loss import Loss as Kernel
from slep.estimators import (
    SparseClassifier,
    SparseClassifierCV,
    SparseRegressor,
    StabilitySelector,
)
from slep.genetics import absolute_fused_path, mixed_path
from slep.losses import BY_NAME, Logistic, Squares, as_loss
from slep.penalties import L1, Fused


class Odds(Logistic):
    """The logistic loss in all but its class."""


@dataclass(frozen=True)
class Doubled(Squares):
    """The squares with twice the weights."""

    def kernel(self, targets, weights, starts, intercept):
        return super().kernel(targets, 2 * weights, starts, intercept)


def sample(rng, m=120, n=8):
    A = rng.standard_normal((m, n))
    y = A[:, 0] - A[:, 1] + rng.standard_normal(m)
    return A, y, np.where(y > 0.3, "ill", "well")


@pytest.fixture
def name(monkeypatch):
    """The short name of a copy of the logistic loss, for one test."""
    monkeypatch.setitem(losses.base._by_name, "odds", Odds)
    return type("Named", (Logistic,), {"name": "odds"}).name


def test_a_class_with_a_name_is_found_by_it(name):
    assert type(as_loss(name)) is BY_NAME[name] is not Odds


def test_the_name_of_a_loss_of_slep_cannot_be_taken():
    with pytest.raises(ValueError, match="name is 'squares'"):
        type("Other", (Logistic,), {"name": "squares"})
    assert as_loss("squares") == Squares()


@pytest.mark.parametrize("loss", ["hinge", Logistic, None, ["squares"]], ids=repr)
def test_what_is_no_loss_is_refused_with_the_short_names(loss, rng):
    A, y, _ = sample(rng)
    for function in slep.path, slep.cross_validate, slep.stability_selection:
        with pytest.raises(ValueError, match=r'loss is .* "logistic", .*"squares"'):
            function(A, y, L1(), loss=loss)


def test_a_renamed_logistic_loss_is_not_reduced_to_least_squares_on_tall_data(name, rng):
    A, _, labels = sample(rng, 10_000, 30)
    ours, expected = (slep.path(A, labels, L1(), loss=loss) for loss in (name, "logistic"))
    np.testing.assert_array_equal(ours.coef, expected.coef)
    np.testing.assert_array_equal(ours[-1].predict(A), expected[-1].predict(A))


def test_another_kernel_under_the_squares_is_not_reduced_either(rng):
    A, y, _ = sample(rng, 10_000, 30)
    ours, expected = slep.path(A, y, L1(), [20.0, 2.0], Doubled()), slep.path(A, y, L1(), [10.0, 1])
    assert ours.objective == pytest.approx(2 * expected.objective, rel=1e-5)


def test_selection_treats_a_renamed_loss_as_the_original(name, rng):
    A, _, labels = sample(rng)
    options = {"random_state": 0, "class_weight": "balanced"}
    for function, field in (slep.cross_validate, "scores"), (slep.stability_selection, "scores"):
        ours, expected = (function(A, labels, L1(), loss=x, **options) for x in (name, "logistic"))
        np.testing.assert_array_equal(getattr(ours, field), getattr(expected, field))


@pytest.mark.parametrize(
    ("estimator", "field"),
    [
        (SparseClassifier(), "coef_"),
        (SparseClassifierCV(alphas=10), "coef_"),
        (StabilitySelector(n_runs=10, random_state=0), "scores_"),
    ],
)
def test_the_estimators_treat_a_subclass_as_the_original(estimator, field, rng):
    A, _, labels = sample(rng)
    ours = clone(estimator).set_params(loss=Odds()).fit(A, labels)
    np.testing.assert_array_equal(getattr(ours, field), getattr(estimator.fit(A, labels), field))


@pytest.mark.parametrize(
    "estimator", [SparseRegressor(loss=Odds()), SparseClassifier(loss="squares")]
)
def test_an_estimator_refuses_a_loss_for_the_other_kind_of_response(estimator, rng):
    A, y, _ = sample(rng)
    with pytest.raises(ValueError, match=r"loss is .* needs a loss for"):
        estimator.fit(A, y > 0)


@pytest.mark.parametrize("solver", [mixed_path, absolute_fused_path])
def test_the_models_of_least_squares_refuse_other_losses_by_name(solver, rng):
    A, y, _ = sample(rng, 30)
    assert solver(A, y, Fused(1), [1.0], Squares())[0].loss == Squares()
    with pytest.raises(ValueError, match=r"loss is Doubled\(\), but"):
        solver(A, y, Fused(1), [1.0], Doubled())


def test_a_kernel_without_a_value_raises(rng):
    class Empty(Squares):
        def kernel(self, *arguments):
            return Kernel(*arguments)

    with pytest.raises(NotImplementedError, match="evaluate_task"):
        slep.fit(*sample(rng)[:2], L1(), 1, Empty())


def test_a_fit_keeps_its_loss_through_a_pickle(rng):
    A, _, labels = sample(rng)
    fits = pickle.loads(pickle.dumps(slep.path(A, labels, L1(), [0.1], Odds())))
    assert fits.loss == fits[0].loss == Odds() != Logistic()


@pytest.mark.parametrize("loss", [Squares(), Logistic()])
def test_a_stored_result_without_a_loss_gets_the_one_that_its_classes_imply(loss, rng):
    A, y, _ = sample(rng)
    fits = slep.path(A, y > 0, L1(), [0.1], loss)
    for result in fits[0], fits:
        del vars(result)["loss"]
        assert pickle.loads(pickle.dumps(result)).loss == loss


def test_even_odds_predict_the_first_class_everywhere():
    A, labels = np.ones((6, 1)), np.array(list("ababab"))
    fit = slep.fit(A, labels, L1(), 1, "logistic")
    assert fit.intercept == 0
    assert set(fit.predict(A)) == set(SparseClassifier().fit(A, labels).predict(A)) == {"a"}
    only_first = [([2, 3, 4, 5], [0])]
    result = slep.cross_validate(A, labels, L1(), [1], "logistic", cv=only_first, scoring="error")
    assert result.mean == [0]
