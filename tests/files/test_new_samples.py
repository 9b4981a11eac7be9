"""A model finds its own columns in a new file, whatever else the file holds."""

import numpy as np
import pytest

from slep.files import load_columns, read_table

NEW = """Week 2

junk,Site,patient,AGE,y,junk
#REF!,01,007,31,1.5,3 kg
5,1.0,008,NA,,
Total,,009,52,2,
"""


def test_columns_come_under_the_models_names_as_they_are_written(saved):
    for source in saved(NEW), read_table(saved(NEW)):
        new = load_columns(source, ["age", "site"], ["site"], ["y"])
        assert list(new.A.columns) == ["age", "site"]
        np.testing.assert_array_equal(new.A["age"], [31, np.nan, 52])
        assert new.A["site"].fillna("gap").tolist() == ["01", "1.0", "gap"]
        assert (new.id_name, new.sample_ids.tolist()) == ("patient", ["007", "008", "009"])
        assert new.rows.tolist() == [4, 5, 6]
        np.testing.assert_array_equal(new.y, [1.5, np.nan, 2])


def test_one_row_is_enough(saved):
    path = saved("sex,grade,marker,age,y,unused\nmale,average,-,40,ill,left\n")
    levels = {"sex": ["female", "male"], "grade": ["average", "good"], "marker": ["+", "-"]}
    new = load_columns(path, ["age", *levels], levels, ["y"], labels=True)
    assert new.A.iloc[0].tolist() == [40, "male", "average", "-"]
    assert (new.y.tolist(), new.sample_ids) == (["ill"], None)


def test_a_model_without_columns_still_gets_its_rows(saved):
    assert load_columns(saved(NEW), []).A.shape == (3, 0)


@pytest.mark.parametrize("text", ["a\n1\n2\n", "a,y\n1,\n2,NA\n"])
def test_a_response_that_is_absent_or_empty_is_none(saved, text):
    assert load_columns(saved(text), ["a"], response=["y"]).y is None


@pytest.mark.parametrize(
    ("text", "names", "message"),
    [
        (NEW, ["age", "bmi", "sex"], "no column bmi, sex"),
        (NEW, [2], "no column 2"),
        (NEW, ["junk"], "2 columns named 'junk'"),
        (NEW, ["age", "AGE"], "no column age"),
        (NEW.replace("31", "3l"), ["age"], r"row 4, column 4 \(AGE\) holds '3l'"),
        (NEW.replace("009", "Total"), ["age"], "row 6, .*'Total'"),
    ],
)
def test_a_fault_in_what_the_model_needs_is_named(saved, text, names, message):
    with pytest.raises(ValueError, match=message):
        load_columns(saved(text), names)


def test_a_matrix_gives_its_columns_by_name_or_by_number(tmp_path):
    A = np.array([[1, np.inf, 3], [4, 5, np.nan]])
    np.savez(tmp_path / "named.npz", X=A, names=["a", "b", "C"], Y=[7, 8])
    new = load_columns(tmp_path / "named.npz", ["c", "a"], ["a"], ["y"])
    np.testing.assert_array_equal(new.A["c"], [3, np.nan])
    assert (new.A["a"].tolist(), new.y.tolist(), new.rows.tolist()) == (["1", "4"], [7, 8], [1, 2])
    np.save(path := tmp_path / "plain.npy", A)
    assert load_columns(path, [1], response=["y"], n_features=3).A[1].tolist() == [1, 4]
    with pytest.raises(ValueError, match=r"3 features without names, but .* 4"):
        load_columns(path, [1], n_features=4)
    with pytest.raises(ValueError, match="inf in row 1, column 2"):
        load_columns(path, [2])


def test_a_response_among_the_columns_of_a_matrix_may_be_absent(tmp_path):
    np.save(tmp_path / "with.npy", [[9, 1, 2]])
    np.save(tmp_path / "without.npy", [[1, 2]])
    new = load_columns(tmp_path / "with.npy", [3], response=["column 1"], n_features=2)
    assert (new.A[3].tolist(), new.y.tolist()) == ([2], [9])
    new = load_columns(tmp_path / "without.npy", [2, 3], response=["column 1"], n_features=2)
    assert (new.A.to_numpy().tolist(), new.y) == ([[1, 2]], None)


def test_what_a_libsvm_file_leaves_out_is_zero(saved):
    new = load_columns(saved("1 2:5\n-1 3:6\n", "d.svm"), [9, 2, 0], response=["y"], n_features=10)
    assert (new.A.to_numpy().tolist(), new.y.tolist()) == ([[0, 5, 0], [0, 0, 0]], [1, -1])
