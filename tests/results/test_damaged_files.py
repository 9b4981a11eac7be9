"""A file that is no sound model gets a ValueError that names it and the fault."""

import copy
import json
import pickle

import numpy as np
import pytest
from saved_models import OFFSET, STRATA, samples, stored_file

import slep

SAMPLES = samples()
ABSENT = object()
ODD = [ABSENT, None, True, -1, 0, 2, 0.5, 10**12, 10**400, float("nan"), "", "marker", "none"]
ODD += [[], [[]], [1, 1], [None, None], {}]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "m.json"


def document(name):
    return json.loads(stored_file(name).read_text())


def changed(model, place, value):
    model = part = copy.deepcopy(model)
    for key in place[:-1]:
        part = part[key]
    if value is ABSENT:
        del part[place[-1]]
    else:
        part[place[-1]] = value
    return json.dumps(model)


def places(part, place=()):
    """Those of all values, but only of the first three entries of a list."""
    keys = (
        part if isinstance(part, dict) else range(len(part[:3])) if isinstance(part, list) else ()
    )
    for key in keys:
        yield (*place, key)
        yield from places(part[key], (*place, key))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b"age,sex\n1,f\n", "not the JSON"),
        (pickle.dumps({"format": "slep-model"}), "not the JSON"),
        (b"[1, 2]", "not the JSON"),
        (b'{"cells": []}', '"format" is not "slep-model"'),
        (b'{"a": "\xff"}', "not JSON"),
        (b'{"format": "slep-model", "version": 3}', "version 3 .* install a newer slep"),
        (b'{"format": "slep-model", "version": 1, "version": 1}', "repeats the key 'version'"),
        (b'{"a": ' + b"[" * 200_000, "nested too deeply|not JSON"),
    ],
    ids=range(9),
)
def test_a_foreign_or_newer_file_is_named(content, message, file):
    file.write_bytes(content)
    with pytest.raises(ValueError, match=rf"m\.json cannot be loaded as a model: .*({message})"):
        slep.load(file)


@pytest.mark.parametrize(
    ("name", "place", "value", "message"),
    [
        ("huber", ["shape"], [10**15], r"shape\[0\] is 1000000000000000"),
        ("huber", ["shape"], [10**7, 10**7], "limits are"),
        ("huber", ["shape"], [7], "shape has 7 features, but the columns give 6"),
        ("huber", ["n_columns"], 10**15, "n_columns"),
        ("huber", ["loss", "name"], "os.system", "one of 'cox', 'huber', "),
        ("huber", ["loss", "delta"], -1, "delta"),
        ("huber", ["intercept"], [float("nan")], r"intercept\[0\] is NaN"),
        ("huber", ["columns", 1, "position"], 0, r"columns\[1\].position is 0"),
        ("huber", ["columns", 5, "position"], 6, r"columns\[5\].position is 6"),
        ("huber", ["columns", 0, "coef"], [[float("inf")]], r"coef\[0\]\[0\] is Infinity"),
        ("huber", ["columns", 0, "coef"], [["1"]], "finite number"),
        ("huber", ["columns", 0, "coef"], ABSENT, r"columns\[0\].coef is missing"),
        ("wide", ["columns", 0], ABSENT, "n_nonzero is 2; it must be 1"),
        ("table", ["classes"], None, "classes is null"),
        ("table", ["columns", 2, "levels"], ["a", "b", "a"], "levels repeats 'a'"),
        ("table", ["groups", 0, "columns"], [9], r"groups\[0\].columns\[0\] is 9"),
        ("classes", ["classes", "values"], [1, 2, 3, 4], "a list of 2 or 3"),
        ("classes", ["classes", "values"], [1, 2, 3.5], "not all of the type int64"),
        ("markers", ["columns", 0, "allele"], "A" * 2_000_000, "characters long"),
        ("offset", ["offset"], ABSENT, "offset is missing"),
        ("offset", ["offset"], True, "offset is true; it must be an object"),
        ("offset", ["baseline"], [], "baseline is a list of 0; it must be null under the squares"),
        ("multinomial", ["classes", "values"], [0, 1], "classes.values .* a list of 3"),
        ("cox", ["loss", "ties"], "exact", "loss.ties is 'exact'"),
        ("cox", ["baseline"], None, "baseline is null"),
        ("cox", ["baseline", 1, "stratum"], "east", "baseline repeats .*east"),
        ("cox", ["baseline", 1, "stratum"], None, r"baseline\[1\].stratum is null"),
        ("cox", ["baseline", 2, "times", 1], 0, r"baseline\[2\].times\[1\] is 0"),
        ("cox", ["baseline", 0, "times", 0], ABSENT, r"baseline\[0\].log_hazards is a list"),
        ("cox", ["baseline", 0, "log_hazards", 1], -99, r"log_hazards\[1\] is -99"),
        ("cox_tasks", ["baseline", 1], ABSENT, "one curve for each task"),
        ("huber", ["solution", "gamma"], 2, "solution.gamma is 2; it must be from 0 to 1"),
        ("huber", ["solution", "lambda"], -1, "solution.lambda is -1"),
        ("cox", ["intercept"], [1], "intercept .* all 0 under the cox loss"),
        ("two_classes", ["columns", 1, "means", 0, 1], 7, "for one class than for another"),
    ],
    ids=range(35),
)
def test_a_fault_is_named_with_its_place(name, place, value, message, file):
    file.write_text(changed(document(name), place, value))
    with pytest.raises(ValueError, match=rf"m\.json .*{message}"):
        slep.load(file)


def test_a_file_past_the_limit_is_not_read(file):
    with file.open("wb") as stream:
        stream.write(b"{")
        stream.truncate(2**30 + 1)
    with pytest.raises(ValueError, match="the limit is 1,073,741,824"):
        slep.load(file)


def test_a_byte_order_mark_and_a_note_do_no_harm(file):
    file.write_text(json.dumps(document("huber") | {"note": "ü"}, ensure_ascii=False), "utf-8-sig")
    assert slep.load(file).loss == slep.losses.Huber(0.3)


def is_refused(file, name):
    """If not, it must be a model that works, or says that the samples do not suit it."""
    try:
        fit = slep.load(file)
    except ValueError as error:
        refusal = str(error)
    else:
        assert "objective" in repr(fit)
        A, offset = SAMPLES[name], OFFSET if fit.has_offset else None
        try:
            scores = fit.decision(A, offset)
            if name in STRATA:
                scores = fit.survival(A, offset=offset, **STRATA[name])
        except ValueError:
            return False
        assert not np.isnan(scores).any()
        return False
    assert refusal.startswith(f"{file} cannot be loaded")
    return True


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - {"offset", "poisson", "two_classes"}))
def test_any_value_in_any_place_is_refused_or_gives_a_working_model(name, file):
    model, verdicts = document(name), []
    for place in places(model):
        for value in ODD:
            file.write_text(changed(model, place, value))
            verdicts.append(is_refused(file, name))
    assert np.mean(verdicts) > 0.6


def test_a_file_that_is_cut_short_is_refused(file):
    whole = stored_file("table").read_bytes().rstrip()
    for length in range(0, len(whole), 7):
        file.write_bytes(whole[:length])
        assert is_refused(file, "table")


def test_changed_bytes_raise_no_other_error(file, rng):
    whole, verdicts = np.frombuffer(stored_file("table").read_bytes(), np.uint8), []
    for _ in range(500):
        spoilt = whole.copy()
        spoilt[rng.integers(len(whole))] = rng.choice([*b'09-e"[]{},', 0, 200])
        file.write_bytes(spoilt.tobytes())
        verdicts.append(is_refused(file, "table"))
    assert np.mean(verdicts) > 0.5
