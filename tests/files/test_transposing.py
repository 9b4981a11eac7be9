"""Tables with genes in rows."""

import numpy as np
import pandas
import pytest

from slep.files import load, load_columns, load_response

GENES = "gene,s1,s2,s3\nTP53,1.5,2.5,3.5\nEGFR,4,5,6\ny,7,8,9\n"
A = [[1.5, 4], [2.5, 5], [3.5, 6]]
HABITS = {
    "clean": GENES,
    "title": "Study 7\n\n" + GENES,
    "empty corner": GENES.removeprefix("gene"),
    "no corner": GENES.removeprefix("gene,"),
    "decimal commas": GENES.replace(",", ";").replace(".", ","),
    "descriptions": "gene,about,s1,s2,s3\nTP53,x,1.5,2.5,3.5\nEGFR,x,4,5,6\ny,,7,8,9\n",
}


@pytest.mark.parametrize("text", HABITS.values(), ids=HABITS)
def test_rows_become_features(saved, text):
    data = load(saved(text), transpose=True)
    assert (data.A.tolist(), data.y.tolist()) == (A, [7, 8, 9])
    assert (data.feature_names, data.sample_ids.tolist()) == (["TP53", "EGFR"], ["s1", "s2", "s3"])


def test_rows_may_hold_classes_and_codes(saved):
    path = saved(",1,2,3\nclass,ill,well,ill\nsite,01,2,01\nTP53,1.5,2.5,3.5\n")
    data = load(path, "class", labels=True, categorical="site", transpose=True)
    assert data.A.to_numpy().tolist() == [["01", 1.5], ["2", 2.5], ["01", 3.5]]
    assert data.y.tolist() == ["ill", "well", "ill"]


def test_the_response_may_come_by_sample_name_from_a_second_file(saved):
    path, other = saved(GENES), saved("sample,age\ns3,3\ns1,1\ns2,2\n", "y.csv")
    ids = load(path, (), transpose=True).sample_ids
    assert load_response(other, sample_ids=ids)[0].tolist() == [1, 2, 3]
    with pytest.raises(ValueError, match=r"looks transposed.*`transpose`"):
        load_response(other, sample_ids=load(path, ()).sample_ids)


def test_a_table_that_looks_transposed_says_so(saved):
    for text, response in (GENES, None), (GENES, "egfr"), (GENES.replace("y", "MYC"), None):
        with pytest.raises(ValueError, match=r"looks transposed.*`transpose`"):
            load(saved(text), response)
    with pytest.raises(ValueError, match=r"looks transposed.*`transpose`"):
        load_columns(saved(GENES), ["EGFR"])
    assert load_columns(saved(GENES), ["EGFR"], transpose=True).A["EGFR"].tolist() == [4, 5, 6]


def test_a_fault_has_its_place_in_the_file(saved):
    with pytest.raises(ValueError, match=r"row 3 \(EGFR\), column 4 holds '6x'"):
        load(saved(GENES.replace("6", "6x")), transpose=True)


def test_a_row_of_totals_is_no_feature(saved):
    with pytest.raises(ValueError, match=r"row 5, .*'Total'"):
        load(saved(GENES + "Total,1,2,3\n"), transpose=True)


def test_a_first_sample_is_not_taken_for_the_names(saved):
    with pytest.raises(ValueError, match="must name the features"):
        load(saved("s1,s2\n1,2\n3,4\n"), (), transpose=True)


def test_other_formats_are_transposed_too(tmp_path):
    np.savez(tmp_path / "d.npz", A=np.transpose(A), names=["TP53", "EGFR"])
    pandas.DataFrame(A, ["s1", "s2", "s3"], ["TP53", "EGFR"]).T.to_parquet(tmp_path / "d.parquet")
    for name in "d.npz", "d.parquet":
        data = load(tmp_path / name, (), transpose=True)
        assert (data.A.tolist(), data.feature_names) == (A, ["TP53", "EGFR"])
