"""A saved model is the same model, and its file is what docs/saved-models.md describes."""

import json
import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from raw_tables import clinic
from saved_models import (
    OFFSET,
    OFFSETS,
    WARD,
    answers,
    genotypes,
    models,
    samples,
    stored_file,
    table,
    waves,
)

import slep
from slep.genetics import Genotypes, absolute_fused_path, mixed_fit
from slep.losses import BY_NAME, RESERVED_NAMES
from slep.penalties import L1, MCP, SCAD, AdaptiveL1, Fused, Group, LatentGroup, Relaxed

MODELS, SAMPLES = models(), samples()
WIDE = 600  # too many for a file to list the unused ones


@pytest.fixture
def file(tmp_path):
    return tmp_path / "my $model ü.json"


@pytest.fixture
def reloaded(file):
    def through_a_file(fit):
        fit.save(file)
        return slep.load(file)

    return through_a_file


def bits(values):
    return np.shape(values), np.asarray(values).tobytes()


def outcome(fit, A):
    try:
        return bits(fit.decision(A))
    except ValueError:
        return "refused"


@pytest.mark.parametrize("name", MODELS)
def test_every_bit_comes_back(name, reloaded, file):
    fit = MODELS[name]
    loaded = reloaded(fit)
    assert len(fit.support)
    for part in "coef", "intercept", "lam", "objective", "gap", "converged", "iterations":
        assert bits(getattr(loaded, part)) == bits(getattr(fit, part))
    for part in "loss", "response_names", "task_labels", "task_column", "selected_groups":
        assert getattr(loaded, part) == getattr(fit, part)
    assert (loaded.has_offset, loaded.offset_column) == (fit.has_offset, fit.offset_column)
    for found, wanted in zip(*(answers(name, own).values() for own in (loaded, fit)), strict=True):
        np.testing.assert_array_equal(found, wanted, strict=True)
    pd.testing.assert_frame_equal(loaded.to_frame(selected=True), fit.to_frame(selected=True))
    assert repr(loaded) == repr(fit)
    first = file.read_bytes()
    loaded.save(file)
    assert file.read_bytes() == first


@pytest.mark.parametrize("name", MODELS)
def test_the_samples_of_each_version_predict_as_they_did(name):
    file = stored_file(name)
    given = answers(name, slep.load(file))
    for method, wanted in json.loads(file.with_stem("predictions").read_text())[name].items():
        found = given[method]
        if found.dtype.kind == "f":
            np.testing.assert_allclose(found, wanted, rtol=1e-9, atol=1e-12)
        else:
            assert found.tolist() == wanted


@pytest.mark.parametrize("name", MODELS)
def test_a_file_has_the_oldest_version_that_predicts_rightly(name, file):
    MODELS[name].save(file)
    assert f"models-{json.loads(file.read_text())['version']}" == stored_file(name).parent.name


def test_a_loaded_model_still_asks_for_its_offset_and_strata(reloaded):
    loaded = reloaded(MODELS["cox"])
    with pytest.raises(ValueError, match="fitted with an offset"):
        loaded.predict(SAMPLES["cox"])
    with pytest.raises(ValueError, match="a baseline for each stratum"):
        loaded.survival(SAMPLES["cox"], offset=0)
    assert loaded.response_names == ("months", "died", "ward")
    assert reloaded(loaded.with_names(responses=["t", "e", "s"])).response_names[2] == "s"


def test_the_file_gives_the_survival_curves_without_slep(file):
    fit, A = MODELS["cox"], SAMPLES["cox"]
    fit.save(file)
    curves = {curve["stratum"]: curve for curve in json.loads(file.read_text())["baseline"]}
    wanted = fit.survival(A, [4.5], WARD, OFFSET)[:, 0]
    for p, ward, chance in zip(fit.decision(A, OFFSET), WARD, wanted, strict=True):
        steps = zip(curves[ward]["times"], curves[ward]["log_hazards"], strict=True)
        h = [h for time, h in steps if time <= 4.5][-1]
        assert np.exp(-np.exp(h + p)) == pytest.approx(chance)


def by_the_manual(model, row):
    """The scores of one sample, from the file alone."""
    scores = np.array(model["intercept"])
    for column in (column for column in model["columns"] if column.get("coef")):
        value = row[column["name"] if model["names"] == "listed" else column["position"]]
        if column["kind"] == "marker":
            x = [column["values"][3 if pd.isna(value) else int(value)]]
        elif pd.isna(value):
            x = column["means"]
        elif column["kind"] == "categorical":
            x = [[level == str(value)] for level in column["levels"]]
        else:
            x = [[value]]
        scores += (np.array(x) * column["coef"]).sum(axis=0)
    return scores


@pytest.mark.parametrize("name", MODELS)
def test_the_file_is_strict_json_that_gives_the_predictions_without_slep(name, file):
    fit, A = MODELS[name], SAMPLES[name]
    fit.save(file)
    model = json.loads(file.read_text("ascii"), parse_constant=pytest.fail)
    if name == "markers":
        calls = np.asarray(A)
        calls[::6, ::2] = np.nan
        A = pd.DataFrame(calls, columns=A.markers.name)
    tasks = A if "tasks" in name else [A]
    wanted = fit.decision(SAMPLES[name], 0 if name in OFFSETS else None)
    found = [
        [by_the_manual(model, row) for row in pd.DataFrame(a).to_dict("records")] for a in tasks
    ]
    found = [np.array(own)[:, t] for t, own in enumerate(found)] if "tasks" in name else found[0]
    np.testing.assert_allclose(np.reshape(found, np.shape(wanted)), wanted, atol=1e-12)


def test_awkward_floats_come_back(reloaded, rng):
    coef = np.frombuffer(rng.bytes(8 * 300), float)
    coef = np.r_[coef[np.isfinite(coef)], 5e-324, sys.float_info.max, 0.1, 1e22, 1e23]
    fit = replace(MODELS["huber"], coef=coef, intercept=-0.0)
    assert (bits(reloaded(fit).coef), bits(reloaded(fit).intercept)) == (bits(coef), bits(-0.0))


@pytest.mark.parametrize("named", [False, True])
def test_ten_features_of_a_million_make_a_small_file(named, reloaded, file):
    n, used = 1_000_000, np.arange(10) * 99_991
    coef = np.zeros(n)
    coef[used] = np.arange(1, 11)
    fit = replace(MODELS["huber"], coef=coef)
    fit = fit.with_names(features=[f"g{j}" for j in range(n)]) if named else fit
    loaded, A = reloaded(fit), scipy.sparse.eye(3, n, 99_990, format="csr")
    assert file.stat().st_size < 2000
    assert bits(loaded.predict(A)) == bits(fit.predict(A))
    assert loaded.selected_columns == fit.selected_columns


NAMES = {
    "words": lambda n: [f"x{j}" for j in range(n)],
    "numbering": range,
    "numbering as text": lambda n: list(map(str, range(n))),
    "reversed numbering": lambda n: range(n)[::-1],
    "from 1": lambda n: range(1, n + 1),
    "floats": lambda n: np.arange(n) / 2,
    "mixed": lambda n: [1, "1", None, 2.5, 2**70, 'q"\\\n\ud800', *range(10, n + 4)],
    "tuples": lambda n: pd.MultiIndex.from_product([["a", "b"], range(n // 2)]),
    "repeats": lambda n: ["x", "y", *(f"x{j}" for j in range(n - 3)), "x"],
}


@pytest.mark.parametrize("on_missing", ["error", "impute"])
@pytest.mark.parametrize("n", [10, WIDE])
@pytest.mark.parametrize("kind", NAMES)
def test_columns_are_found_or_refused_as_before(kind, n, on_missing, reloaded):
    names = NAMES[kind](n)
    A = pd.DataFrame(waves(n), columns=pd.Index(names, object) if kind == "mixed" else names)
    y = A.iloc[:, :6].to_numpy().sum(axis=1)
    fit = slep.fit(A, y, L1(), 0.5, relative=True, on_missing=on_missing)
    loaded, bare = reloaded(fit), A.to_numpy()
    given = [A, A.iloc[:, ::-1], A.iloc[:, fit.support], A.iloc[:, 1:], A.iloc[0], A.mask(A > 0.9)]
    given += [bare, bare[:, 1:], pd.DataFrame(bare), pd.DataFrame(bare).add_prefix("other")]
    assert outcome(fit, A) != "refused"
    assert [outcome(loaded, own) for own in given] == [outcome(fit, own) for own in given]
    assert repr(loaded.selected_columns) == repr(fit.selected_columns)


def test_a_wide_table_keeps_the_places_of_its_unused_categoricals_and_ids(reloaded, rng):
    T, y = clinic(rng)
    noise = pd.DataFrame(rng.normal(size=(len(T), WIDE))).add_prefix("g")
    T = pd.concat([noise.iloc[:, :300], T.iloc[:, ::-1], noise.iloc[:, 300:]], axis=1)
    T.insert(5, "id", [f"p{i}" for i in T.index])
    fit = slep.fit(T, y, L1(), 0.5, relative=True, standardize=True)
    loaded = reloaded(fit)
    assert "stage" in fit.selected_columns
    assert "ward" not in fit.selected_columns
    for A in T, T.to_numpy(), T[fit.selected_columns], pl.DataFrame(T.to_dict("list")):
        assert bits(loaded.predict(A)) == bits(fit.predict(A))
    assert loaded.coding.left_out == ["id"]


def test_a_level_without_weight_stays_unseen(reloaded, rng):
    T, y = clinic(rng)
    loaded = reloaded(slep.fit(T, y, L1(), 0.1, sample_weight=1.0 * (T.site != "west")))
    with pytest.raises(ValueError, match="level 'west', which the fit has not seen"):
        loaded.predict(T)


def test_imputation_of_a_plain_array_comes_back(reloaded):
    A = waves(WIDE)
    y, A[::3, :4] = A[:, 0] + A[:, 9], np.nan
    fit = slep.fit(A, y, L1(), 0.3, relative=True, on_missing="impute")
    assert bits(reloaded(fit).predict(A)) == bits(fit.predict(A))
    assert reloaded(fit).feature_names is None


@pytest.mark.parametrize("n", [10, WIDE])
@pytest.mark.parametrize("names", ["rs", "numbers", "dots", "twins"])
def test_markers_are_found_and_recounted_as_before(names, n, reloaded):
    given = {"numbers": range(n), "dots": ["."] * n, "twins": [f"rs{j // 2}" for j in range(n)]}
    G = genotypes(n, given.get(names))
    fit = slep.fit(G, G.toarray([4])[:, 0], L1(), 0.6, relative=True)
    loaded, flipped = reloaded(fit), G[:, ::-1]
    own = flipped.markers
    flipped.markers = replace(own, allele=own.other_allele, other_allele=own.allele)
    others = [G, flipped, G[:9, fit.support], G[:, 5:], np.asarray(G), Genotypes(np.ones((2, n)))]
    assert outcome(fit, G) != "refused"
    assert [outcome(loaded, A) for A in others] == [outcome(fit, A) for A in others]


@pytest.mark.parametrize(
    "labels",
    [[False, True], [-1.0, 1.5], np.array([0, 255], "u1"), np.array([0.1, 3], "f4"), ["1", "ü"]],
    ids=str,
)
def test_classes_keep_their_type(labels, reloaded):
    A = waves(3)
    fit = slep.fit(A, np.array(labels)[(A[:, 0] > 0) * 1], L1(), 0.1, "logistic")
    np.testing.assert_array_equal(reloaded(fit).predict(A), fit.predict(A), strict=True)


@pytest.mark.parametrize("name", sorted(RESERVED_NAMES))
def test_every_loss_of_slep_can_be_saved(name, reloaded):
    y = 1.0 * (waves(3)[:, 0] > 0)
    fit = slep.fit(waves(3), np.c_[np.arange(len(y)), y] if name == "cox" else y, L1(), 0.1, name)
    assert reloaded(fit).loss == BY_NAME[name]()


def test_a_model_without_features_and_a_stationary_point_can_be_saved(reloaded):
    G = genotypes(WIDE)
    y = G.toarray([4])[:, 0]
    for fit in slep.fit(G, y, L1(), 1e9), absolute_fused_path(G, y, Fused(0.1), [5.0])[0]:
        assert bits(reloaded(fit).predict(G)) == bits(fit.predict(G))
    assert np.isnan(reloaded(fit).gap)


@pytest.mark.parametrize("rule", ["best", "one_se"])
def test_a_cross_validation_saves_the_fit_of_its_rule(rule, file, rng):
    cv = slep.cross_validate(*clinic(rng), L1(), cv=3, standardize=True, random_state=0)
    cv.save(file, rule)
    assert cv.best_lambda != cv.one_se_lambda
    assert slep.load(file).lam == getattr(cv, rule).lam


def test_only_the_groups_of_listed_columns_are_kept(reloaded):
    A = waves(WIDE)
    fit = slep.fit(A, A[:, 31], Group(np.arange(WIDE) // 3), 0.9, relative=True)
    assert reloaded(fit).selected_groups == fit.selected_groups == [10]
    assert [list(group) for group in reloaded(fit).groups] == [[30, 31, 32]]


@pytest.mark.parametrize("n", [10, WIDE])
def test_a_latent_fit_keeps_just_the_groups_that_it_chose(n, reloaded):
    A, groups = waves(n), {"a": [0, 1, 2], "b": [2, 3, 4], "c": range(4, n)}
    fit = slep.fit(A, A[:, :3].sum(axis=1), LatentGroup(groups), 0.5, relative=True)
    loaded = reloaded(fit)
    assert 2 in fit.support
    assert loaded.selected_groups == fit.selected_groups == ["a"]
    pd.testing.assert_frame_equal(loaded.to_frame(selected=True), fit.to_frame(selected=True))
    assert repr(loaded) == repr(fit)
    assert reloaded(loaded).selected_groups == ["a"]


@pytest.mark.parametrize("loss", ["squares", "poisson"])
@pytest.mark.parametrize(
    "penalty", [MCP(), SCAD(), AdaptiveL1(), Relaxed(gamma=0.25), L1() + Group()], ids=repr
)
def test_a_fit_stays_stationary_or_relaxed(penalty, loss, reloaded):
    T, y = table()
    fit = slep.fit(T, np.exp(y), penalty, 0.3, loss, relative=True, on_missing="impute")
    loaded = reloaded(fit)
    assert (type(loaded), repr(loaded)) == (type(fit), repr(fit))
    for part in "gap", "residual", "gamma", "added_ridge":
        assert repr(getattr(loaded, part, None)) == repr(getattr(fit, part, None))
    assert bits(loaded.predict(T)) == bits(fit.predict(T))


@dataclass(frozen=True)
class Costly(slep.losses.Logistic):
    pass


def unsavable():
    (T, y), A, G = table(), waves(3), genotypes(3)
    dates = pd.date_range("2020", periods=3)
    yield slep.fit(A, y > 0, L1(), 0.1, Costly()), "loss Costly"
    yield mixed_fit(A, y, L1(), 0.1), "mixed model"
    yield slep.fit(pd.DataFrame(A, T.index, dates), y, L1(), 0.1), "Timestamp"
    yield slep.fit(A, np.where(y > 0, b"a", b"b"), L1(), 0.1, "logistic"), "classes have the type"
    frame = pd.DataFrame(A, columns=G.markers.name)
    yield slep.fit([frame, G], [y, y], L1(), 0.1), "either the columns of tables or the markers"
    yield replace(MODELS["huber"], coef=np.zeros(10_000_001)), "limits are 10,000,000"


def test_what_cannot_be_saved_is_named_and_leaves_the_old_file(file):
    file.write_text("old")
    for fit, message in unsavable():
        with pytest.raises(ValueError, match=message):
            fit.save(file)
    assert [path.read_text() for path in file.parent.iterdir()] == ["old"]


def test_a_folder_that_does_not_exist_is_named(tmp_path):
    with pytest.raises(OSError, match=r"absent.m\.json cannot be written"):
        MODELS["huber"].save(tmp_path / "absent" / "m.json")


def test_printing_loading_and_saving_need_no_extra(file):
    script = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "sklearn", "matplotlib", "joblib", "bed_reader"]))
import slep
for path in sys.argv[2:]:
    fit = slep.load(path)
    assert "objective" in repr(fit) and "objective" in fit._repr_html_()
    fit.save(sys.argv[1])
"""
    stored = list(map(stored_file, MODELS))
    subprocess.run([sys.executable, "-c", script, file, *stored], check=True)
    assert slep.load(file).selected_columns == slep.load(stored[-1]).selected_columns
