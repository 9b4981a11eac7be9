"""Row names, as R and pandas write them, are no feature and pair each sample with its response."""

import csv

import numpy as np
import pandas
import pytest

from slep.files import load, load_response

WRITERS = {
    "pandas": {},
    "pandas, tabs": {"sep": "\t"},
    "pandas, spaces": {"sep": " "},
    "write.csv": {"quoting": csv.QUOTE_NONNUMERIC},
    "write.csv2": {"quoting": csv.QUOTE_NONNUMERIC, "sep": ";", "decimal": ","},
    "write.table": {"quoting": csv.QUOTE_NONNUMERIC, "sep": " ", "index_label": False},
    "write.table, tabs": {"sep": "\t", "index_label": False},
    "write.table, commas": {"index_label": False},
    "merge": {"index_label": "Row.names"},
    "read and written again": {"index_label": "Unnamed: 0"},
}
KEPT = [9, 0, 2, 3, 7, 11, 5]


@pytest.fixture
def study(rng, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return pandas.DataFrame(rng.normal(size=(12, 3)).round(5), columns=["a", "b", "score"])


def paired(features, response, **writer):
    features.to_csv("x.txt", **writer)
    response.to_csv("y.txt", **writer)
    data = load("x.txt", ())
    assert (data.feature_names, data.A.tolist()) == (
        ["a", "b"],
        features[["a", "b"]].to_numpy().tolist(),
    )
    return load_response("y.txt", sample_ids=data.sample_ids)[0].tolist()


@pytest.mark.parametrize("writer", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize("index", [range(12), range(1, 13), list("ABCDEFGHIJKL")], ids=str)
def test_after_rows_were_dropped_each_keeps_its_response(study, writer, index):
    study.index = index
    study.loc[index[1], "score"] = np.nan  # of a dropped row, so it does no harm
    kept = study.iloc[KEPT]
    expected = kept["score"].tolist()
    assert paired(kept[["a", "b"]], study["score"], na_rep="NA", **writer) == expected
    assert paired(kept[["a", "b"]], kept["score"][::-1], **writer) == expected


def test_a_series_without_a_name_is_matched_too(study):
    kept = study.iloc[KEPT]
    assert paired(kept[["a", "b"]], study["score"].rename(None)) == kept["score"].tolist()


def test_columns_without_names_under_an_empty_corner_have_a_header(study):
    pandas.DataFrame(study.to_numpy()).to_csv("x.csv")
    assert load("x.csv", ()).A.tolist() == study.to_numpy().tolist()


def test_a_series_indexed_by_measurements_has_a_header(study):
    study.index = study.index / 8 + 0.01
    assert paired(study[["a", "b"]], study["score"][::-1]) == study["score"].tolist()


@pytest.mark.parametrize("rows", [slice(None, None, -1), KEPT], ids=["shuffled", "with gaps"])
def test_moved_rows_beside_fresh_row_numbers_are_refused(study, rows):
    moved = study.iloc[rows]
    fresh = moved.reset_index(drop=True)
    for features, response in (moved, fresh), (fresh, moved):
        with pytest.raises(ValueError, match=r"out of order.*save the response alone"):
            paired(features[["a", "b"]], response["score"])
        response["score"].to_csv("y.txt", index=False)
        y, _ = load_response("y.txt", sample_ids=load("x.txt", ()).sample_ids)
        assert y.tolist() == moved["score"].tolist()


@pytest.mark.parametrize(
    "index",
    [[3, 3.1, 5, 5.1, 5.2, 8], pandas.MultiIndex.from_product([[1, 2], [1, 2, 3]])],
    ids=["resampled in R", "two levels"],
)
def test_any_nameless_first_columns_are_row_names(study, index):
    study[:6].set_axis(index).to_csv("x.csv")
    assert load("x.csv", "score").feature_names == ["a", "b"]


@pytest.mark.parametrize("ids", [range(1, 13), list("ABCDEFGHIJKL")], ids=str)
@pytest.mark.parametrize("name", ["id", "patient"])
def test_ids_count_for_more_than_row_numbers(study, ids, name):
    study["id"] = ids
    response = study[["id", "score"]].iloc[::-1].reset_index(drop=True).rename(columns={"id": name})
    assert paired(study[["id", "a", "b"]], response) == study["score"].tolist()


def test_row_names_serve_if_only_one_file_has_ids(study):
    kept = study.assign(id=range(11, -1, -1)).iloc[KEPT]
    assert paired(kept[["id", "a", "b"]], study["score"]) == kept["score"].tolist()


def test_rows_that_one_file_numbered_afresh_go_by_order(study):
    kept = study.iloc[sorted(KEPT)]
    fresh = kept.reset_index(drop=True)
    for features, response in (kept, fresh), (fresh, kept):
        assert paired(features[["a", "b"]], response["score"]) == kept["score"].tolist()
    from_one = fresh["score"].set_axis(range(1, 8))
    assert paired(fresh[["a", "b"]], from_one) == kept["score"].tolist()


def test_fresh_row_numbers_choose_no_rows_of_a_longer_file(study):
    with pytest.raises(ValueError, match="12 rows but the features have 7"):
        paired(study.iloc[KEPT].reset_index(drop=True)[["a", "b"]], study["score"])


def test_ids_are_not_taken_for_the_row_numbers_of_a_longer_file(study):
    study.rename_axis("id").iloc[KEPT].to_csv("x.csv")
    study["score"].to_csv("y.csv")
    with pytest.raises(ValueError, match="give both files a column of IDs"):
        load_response("y.csv", sample_ids=load("x.csv", ()).sample_ids)


def test_a_short_header_above_an_empty_last_column_is_refused_with_both_ways_out(tmp_path):
    path, text = tmp_path / "d.csv", "a,b,c\n1,5,6,\n2,7,9,\n3,4,1,\n"
    path.write_text(text)
    with pytest.raises(ValueError, match=r"row name.*separator.*set `header` to 1"):
        load(path, ())
    assert load(path, (), features="a", header=1).A.ravel().tolist() == [1, 2, 3]
    path.write_text("," + text)
    assert load(path, (), features="a").A.ravel().tolist() == [5, 7, 4]


@pytest.mark.parametrize("above", ["", "\n\n"])
def test_two_columns_under_one_name_are_refused(tmp_path, above):
    path = tmp_path / "d.csv"
    path.write_text(above + "dose,\n1,5\n2,7\n3,4\n")
    with pytest.raises(ValueError, match=r"lacks its second name.*`header` to 0"):
        load(path, ())
    assert load(path, (), header=0).A.tolist() == [[1, 5], [2, 7], [3, 4]]


def test_repeated_ids_in_another_order_are_refused(study):
    study["subject"] = np.arange(12) // 2
    features, response = study[["subject", "a", "b"]], study[["subject", "score"]]
    assert paired(features, response, index=False) == study["score"].tolist()
    with pytest.raises(ValueError, match="repeats an ID"):
        paired(features, response[::-1], index=False)
    with pytest.raises(ValueError, match="disagree in the column subject"):
        paired(features, response[::-1].reset_index(drop=True))
