"""Columns of words, booleans and gaps are read as they are; a spoilt column of numbers is not."""

import numpy as np
import pandas
import pytest

from slep.files import load, load_columns, load_response

CLINIC = """id,age,sex,race,smokes,y
p1,31,male,1,TRUE,0.5
p2,45,female,2,false,1.5
p3,52,Male ,01,True,-2
p4,28,female,2,FALSE,3
p5,60,male,1,true,1
"""


@pytest.fixture
def column(saved):
    """A table whose column `x` has these cells, which stand between bars."""

    def save(cells, times=3):
        rows = (f'{i % 7},"{cell}",{i}\n' for i, cell in enumerate(cells.split("|") * times))
        return saved("a,x,y\n" + "".join(rows))

    return save


def test_words_make_a_frame_with_categoricals(saved):
    data = load(saved(CLINIC))
    assert list(data.A.columns) == data.feature_names == ["age", "sex", "race", "smokes"]
    assert list(map(str, data.A.dtypes)) == ["float64", "category", "float64", "float64"]
    assert data.A["sex"].tolist() == ["male", "female", "male", "female", "male"]
    assert data.A["smokes"].tolist() == [1, 0, 1, 0, 1]
    assert type(load(saved(CLINIC), ignore="sex").A) is np.ndarray


def test_codes_are_categorical_when_they_are_named(saved, tmp_path):
    race = load(saved(CLINIC), categorical="RACE").A["race"]
    assert (race.dtype, race.tolist()) == ("category", ["1", "2", "01", "2", "1"])
    np.savez(tmp_path / "d.npz", A=[[1.5, 2], [2.5, np.nan], [0, 10]], names=["a", "race"])
    A = load(tmp_path / "d.npz", (), categorical="Race", on_missing="drop").A
    assert (A["a"].tolist(), A["race"].cat.codes.tolist()) == ([1.5, 2.5, 0], [0, -1, 1])
    assert list(A["race"].cat.categories) == ["2", "10"]


@pytest.mark.parametrize(
    "cells",
    [
        "0|1|2+",
        "0|1-2|3+",
        "I|II|III",
        "20-29|30-39",
        "<20|20-29|>=30",
        "1st|2nd|3rd|Crew",
        "None|mild|severe",
        "+|-|++",
        "(20,30]|(30,40]|(40,Inf)",
        "(-0.4, 0.5]|[0.5, 1.25)",
        "T1|T2",
        "May|June",
    ],
)
def test_these_are_levels(column, cells):
    assert load(column(cells)).A["x"].tolist() == cells.split("|") * 3


@pytest.mark.parametrize("times", [1, 3], ids=["all differ", "repeated"])
@pytest.mark.parametrize(
    "cells",
    [
        "oops|1|2",
        "1O|11|12",
        "1-5|1.4|1.6",
        "2-3|1|2|3",
        "90+|31|45",
        "<5|7|12",
        "<5|>10",
        "None|1|2",
        "maybe|TRUE|FALSE",
        "12 kg|13 kg|unknown",
        "12kg|13.5kg|9kg",
        "12 kg|13 kg|10-15 kg",
        "$12|$13",
        "120/80|130/85",
    ],
)
def test_these_are_neither_levels_nor_ids_unless_they_are_named(column, cells, times):
    with pytest.raises(ValueError, match=r"row 2, column 2 \(x\) holds .*`categorical`"):
        load(column(cells, times), on_missing="drop")
    assert load(column(cells, times), categorical="x").A["x"].tolist() == cells.split("|") * times


@pytest.mark.parametrize(
    "cells",
    [
        "2024-01-02|2024-01-03",
        "2024-01-02T10:00:00Z|2024-01-03T11:00:00Z",
        "01/02/2024|01/03/2024",
        "2 Jan 2024|3 Feb 2024",
        "Jan 2, 2024|Feb 3, 2024",
        "10:30|11:45",
    ],
)
def test_dates_are_left_out_if_they_all_differ_and_are_levels_only_if_named(column, cells):
    assert load(column(cells, 1)).left_out == ["x"]
    with pytest.raises(ValueError, match=r"row 2, column 2 \(x\) holds .*`categorical`"):
        load(column(cells, 3), on_missing="drop")
    assert load(column(cells, 3), categorical="x").A["x"].tolist() == cells.split("|") * 3


def test_words_that_nearly_all_differ_are_left_out(column):
    data = load(column("ann|bob|cy|di|ann", 1))
    assert (data.left_out, data.sample_ids.tolist()) == (["x"], ["ann", "bob", "cy", "di", "ann"])
    assert load(column("ann|bob|cy|bob|ann", 1)).left_out == []
    scattered = load(column("redo||||late", 1))
    assert (scattered.left_out, scattered.sample_ids) == (["x"], None)


def test_levels_that_only_letter_case_parts_are_refused(column):
    with pytest.raises(ValueError, match=r"levels of x .* only in letter case"):
        load(column("AA|Aa|aa"))


def test_a_level_with_a_stray_period_gives_a_warning(column):
    with pytest.warns(UserWarning, match=r"both 'male' and 'Male\.'"):
        load(column("male|female|Male."))


@pytest.mark.parametrize("row", ["Source: ward 3", ",-,,-,,-"])
def test_a_row_without_values_gives_a_warning(saved, row):
    with pytest.warns(UserWarning, match="no values in row 7"):
        load(saved(CLINIC + row), on_missing="impute")
    with pytest.warns(UserWarning, match="no values in row 7"):
        load_columns(saved(CLINIC + row), ["age"])


def test_a_failed_formula_is_no_level(column):
    with pytest.raises(ValueError, match=r"row 4, column 2 .*#REF!"):
        load(column("a|b|#REF!"), categorical="x")


@pytest.mark.parametrize("gap", ["", "NA", "n/a", "?", "-"])
@pytest.mark.parametrize("cells", ["a|b", "1.5|2", "TRUE|False"])
def test_a_gap_is_an_error_or_nan(column, cells, gap):
    path = column(f"{cells}|{gap}")
    with pytest.raises(ValueError, match=r"row 4, column 2 \(x\).*`on_missing`"):
        load(path)
    for on_missing in "drop", "impute":
        x = pandas.DataFrame(load(path, on_missing=on_missing).A).iloc[:, 1]
        assert (x.isna().tolist(), x.nunique()) == ([False, False, True] * 3, 2)


def test_decimal_commas_beside_a_gap_keep_their_meaning(saved):
    data = load(saved("a;y\n1,5;1\nNA;2\n1.234,5;3\n−2;4\n"), on_missing="drop")
    np.testing.assert_array_equal(data.A[:, 0], [1.5, np.nan, 1234.5, -2])


def test_a_response_may_have_gaps_but_weights_may_not(column):
    path = column("ill|well|NA", 1)
    with pytest.raises(ValueError, match=r"row 4, .*`on_missing`"):
        load_response(path, "x", labels=True)
    assert load(path, "x", labels=True, on_missing="drop").y.tolist() == ["ill", "well", None]
    path = column("1|2|NA", 1)
    np.testing.assert_array_equal(load_response(path, "x", on_missing="drop")[0], [1, 2, np.nan])
    with pytest.raises(ValueError, match=r"row 4, column 2 \(x\) holds 'NA'[^`]*$"):
        load(path, weights="x", on_missing="drop")
    with pytest.raises(ValueError, match="on_missing is 'skip'"):
        load(path, on_missing="skip")


def test_a_matrix_may_have_gaps_but_no_infinity(tmp_path):
    gaps = np.array([1, np.nan])
    np.savez(path := tmp_path / "d.npz", A=gaps, y=gaps, far=[1, np.inf])
    with pytest.raises(ValueError, match=r"nan in row 2, column 1.*`on_missing`"):
        load(path)
    data = load(path, on_missing="impute")
    np.testing.assert_array_equal([data.A[:, 0], data.y], [gaps, gaps])
    with pytest.raises(ValueError, match="inf in row 2"):
        load(path, features="far", on_missing="drop")
    with pytest.raises(ValueError, match=r"nan in row 2[^`]*$"):
        load(path, weights="y", on_missing="drop")
