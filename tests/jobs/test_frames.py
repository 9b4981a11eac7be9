"""Jobs on frames with words and gaps."""

import numpy as np
import polars
import pytest
from numpy.testing import assert_allclose

import slep
from slep import jobs
from slep.files import Data
from slep.penalties import Group
from tests.raw_tables import clinic, with_gaps

GROUPS = {"body": ["bmi", "sex"], "place": ["site", "ward"], "rest": ["stage", "smokes", "noise"]}


@pytest.mark.parametrize("form", ["frame", "polars", "data"])
def test_a_frame_is_fitted_with_groups_by_name_and_predicted(rng, form, tmp_path):
    table, y = clinic(rng)
    table = with_gaps(rng, table.assign(stage=table["stage"].astype(int)))
    source = {
        "frame": table.assign(y=y),
        "polars": polars.from_pandas(table.assign(y=y)),
        "data": Data(table, y, list(table), ["y"]),
    }[form]
    before = table.copy()
    options = {"unpenalized": "age", "on_missing": "impute", "standardize": True}
    job = jobs.CrossValidationJob(
        source, penalty="group", groups=GROUPS, categorical="stage", lambdas=20, folds=2, **options
    )
    result = jobs.run(job)
    assert table.equals(before)
    table = table.astype({"stage": "category"})
    fit = slep.fit(table, y, Group(GROUPS), 20, **options)
    assert result.model.selected_groups == fit.selected_groups
    result.save(tmp_path / "m.json", tmp_path / "r.html")
    assert f"{table['bmi'][0]:.3f}"[:-1] not in (tmp_path / "r.html").read_text("utf-8")
    for model in result.model, tmp_path / "m.json":
        predicted = jobs.run(jobs.PredictJob(model, source))
        assert_allclose(predicted.value, fit.predict(table), atol=1e-5)
        assert predicted.facts["mse"] == pytest.approx(np.mean((predicted.value - y) ** 2))


def test_a_list_of_frames_is_matched_by_name(rng):
    table, y = clinic(rng)
    A, y = [table[:60], table[60:].iloc[:, ::-1]], [y[:60], y[60:].mask(y > 7)]
    job = jobs.PathJob(
        Data(A, y, list(table), ["y"]), penalty="group", on_missing="drop", lambdas=9
    )
    fit = slep.fit(A, y, Group(), 9, standardize=True, on_missing="drop")
    assert_allclose(jobs.run(job).value[0].coef, fit.coef, atol=1e-6)
