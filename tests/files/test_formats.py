"""Each format gives the same table, and a file that cannot be read is called by its name."""

import bz2
import gzip
import lzma
import zipfile
from pathlib import Path

import numpy as np
import pandas
import polars
import pytest
import rdata

from slep.files import load, load_columns, load_response, read_gmt, read_variables

CSV = "id,age,sex,y\np1,31,m,0.5\np2,,f,1.5\np3,52,m,2\np4,28,,3\np5,60,f,1\n"
IDS = ["p1", "p2", "p3", "p4", "p5"]
Y = [0.5, 1.5, 2, 3, 1]
FRAME = pandas.DataFrame(
    {
        "age": pandas.array([31, None, 52, 28, 60], "Int32"),
        "sex": pandas.Categorical(["m", "f", "m", None, "f"]),
        "y": Y,
    },
    pandas.Index(IDS, object),
)
ARFF = """% a remark
@relation clinic
@attribute age numeric
@attribute sex {m, f}
@attribute y real
@data
31,m,0.5
?,f,1.5
52,m,2
28,?,3
60,f,1
"""
PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".zip": None}


def packed(path, text):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(path.stem, text)
            archive.writestr(f"__MACOSX/._{path.stem}", "\0")
    else:
        path.write_bytes(PACKERS[path.suffix](text.encode()))
    return path


def assert_is_the_table(path, ids=IDS, **options):
    data = load(path, on_missing="drop", **options)
    assert (data.feature_names, data.y.tolist()) == (["age", "sex"], Y)
    np.testing.assert_array_equal(data.A["age"], [31, np.nan, 52, 28, 60])
    assert [str(level) for level in data.A["sex"]] == ["m", "f", "m", "nan", "f"]
    assert (data.sample_ids is None) if ids is None else (data.sample_ids.tolist() == ids)
    with pytest.raises(ValueError, match=r"\(age\).*`on_missing`"):
        load(path, **options)
    new = load_columns(path, ["SEX", "age"], ["SEX"], ["y"], **options)
    assert (new.A.iloc[0].tolist(), new.y.tolist()) == (["m", 31], Y)


@pytest.mark.parametrize("suffix", PACKERS)
def test_text_may_be_compressed(tmp_path, suffix):
    assert_is_the_table(packed(tmp_path / f"d.csv{suffix}", CSV))
    assert_is_the_table(packed(tmp_path / f"d{suffix}", "A title\n\n" + CSV.replace(",", ";")))
    assert_is_the_table(packed(tmp_path / f"d.arff{suffix}", ARFF), None)
    assert load(packed(tmp_path / f"heart{suffix}", "1 2:5\n")).A.toarray().tolist() == [[0, 5]]
    assert read_gmt(packed(tmp_path / f"s.gmt{suffix}", "s\t\ta\n")) == {"s": ["a"]}
    with pytest.raises(ValueError, match=rf"d\.svm\{suffix} must have lines"):
        load(packed(tmp_path / f"d.svm{suffix}", "1 2:x\n"))


@pytest.mark.parametrize("suffix", PACKERS)
def test_what_unpacks_to_more_than_memory_holds_is_refused(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr("slep._core.limits.memory", lambda: 1e5)
    with pytest.raises((ValueError, OSError), match="GB of memory"):
        load(packed(tmp_path / f"d.csv{suffix}", CSV * 1000))


@pytest.mark.parametrize("name", [*(f"d.csv{s}" for s in PACKERS), "d.parquet", "d.rds"])
def test_a_file_that_is_cut_short_is_an_os_error(tmp_path, name):
    path = tmp_path / name
    writers = {".parquet": FRAME.to_parquet, ".rds": lambda path: rdata.write_rds(path, FRAME)}
    writers.get(path.suffix, lambda path: packed(path, CSV))(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(OSError, match=f"{name} cannot be read as"):
        load(path)


def test_an_archive_must_hold_one_text_file(tmp_path):
    with zipfile.ZipFile(packed(tmp_path / "d.csv.zip", CSV), "a") as archive:
        archive.writestr("notes.txt", "")
    with pytest.raises(OSError, match=r"one file, and has d\.csv, notes\.txt"):
        load(tmp_path / "d.csv.zip")
    with pytest.raises(ValueError, match="unpack it first"):
        load(packed(tmp_path / "d.mat.gz", "MATLAB"))


def test_parquet_gives_its_index_as_ids(tmp_path):
    FRAME.to_parquet(path := tmp_path / "d.parquet")
    assert_is_the_table(path)
    FRAME.set_axis(pandas.Index([7, 5, 3, 2, 9], name="mouse")).to_parquet(path)
    assert_is_the_table(path, [7, 5, 3, 2, 9])
    assert load(path, 3, on_missing="drop").response_names == ["y"]
    polars.from_pandas(FRAME).write_parquet(path)
    assert_is_the_table(path, None)


@pytest.mark.parametrize("levels", [[1, 2], ["1", "2"], ["NA", "EU"]])
def test_a_dictionary_is_categorical_whatever_its_levels(tmp_path, levels):
    frame = pandas.DataFrame({"x": pandas.Categorical(levels * 3), "y": range(6)})
    frame.to_parquet(tmp_path / "d.parquet")
    assert load(tmp_path / "d.parquet").A["x"].tolist() == list(map(str, levels * 3))


@pytest.mark.parametrize(
    "values", [pandas.date_range("2024", periods=3), np.arange(3).astype("m8[s]")]
)
def test_times_are_no_categories(tmp_path, values):
    pandas.DataFrame({"x": np.tile(values, 2), "y": range(6)}).to_parquet(tmp_path / "d.parquet")
    with pytest.raises(ValueError, match=r"row 1, column 1 \(x\)"):
        load(tmp_path / "d.parquet")


def test_the_nominals_of_arff_are_categorical(saved):
    assert_is_the_table(saved(ARFF.replace("\n", "\r\n"), "d.arff"), None)
    coded = ARFF.replace("{m, f}", "{1,2}").replace(",m,", ",1,").replace(",f,", ",2,")
    assert list(load(saved(coded, "d.arff"), on_missing="drop").A["sex"].cat.categories) == [
        "1",
        "2",
    ]


def test_a_row_of_missing_values_is_a_sample(saved):
    with pytest.warns(UserWarning, match="no values in row 6"):
        assert len(load(saved(ARFF + "?,?,?\n", "d.arff"), on_missing="drop").y) == 6


def test_a_data_frame_of_r_keeps_its_factors_and_row_names(tmp_path):
    rdata.write_rds(tmp_path / "d.rds", FRAME)
    assert_is_the_table(tmp_path / "d.rds")
    rdata.write_rda(path := tmp_path / "d.RData", {"old": FRAME[:3], "new": FRAME})
    with pytest.raises(ValueError, match="old, new; set `sheet`"):
        load(path)
    assert_is_the_table(path, sheet="New")


def test_vectors_beside_a_matrix_of_r_are_no_features(tmp_path):
    x = np.arange(10.0).reshape(5, 2)
    objects = {"x": x, "y": np.array(Y), "w": np.arange(5.0), "other": np.eye(3)}
    rdata.write_rda(tmp_path / "d.rda", objects)
    rdata.write_rds(tmp_path / "d.rds", objects)
    for name in "d.rda", "d.rds":
        data = load(tmp_path / name, weights="w")
        assert (data.A.tolist(), data.feature_names) == (x.tolist(), ["V1", "V2"])
        assert (data.y.tolist(), data.weights.tolist()) == (Y, [0, 1, 2, 3, 4])
    assert load(tmp_path / "d.rda").feature_names == ["V1", "V2"]


def test_a_workspace_that_r_wrote():
    path = Path(__file__).with_name("workspace.RData")
    data = load(path, sheet="clinic", ignore="seen", on_missing="drop")
    assert (data.y.tolist(), data.sample_ids.tolist()) == ([1, 2, 3, 4], list("abcd"))
    assert data.A["grade"].cat.codes.tolist() == [0, 1, -1, 0]
    np.testing.assert_array_equal(
        data.A[["smokes", "scaled"]].T, [[1, np.nan, 0, 1], [-1, -1, 1, 1]]
    )
    assert "seen" in load(path, sheet="clinic", on_missing="drop").left_out  # dates
    data = load(path, sheet="counts", transpose=True, on_missing="drop")
    assert (data.feature_names, data.y.tolist()) == (["TP53", "EGFR"], [1, 2, 3, 4])
    np.testing.assert_array_equal(data.A, [[1, 2], [3, 4], [5, 6], [7, np.nan]])


@pytest.fixture(params=["v7", "v7.3"])
def save_mat(request, tmp_path):
    matio = pytest.importorskip("matio", reason="it needs Python 3.11")

    def save(**variables):
        matio.save_to_mat(str(tmp_path / "d.mat"), variables, request.param)
        return tmp_path / "d.mat"

    return save


def test_a_table_of_matlab_is_a_table(save_mat):
    table = FRAME.astype({"age": float})
    assert_is_the_table(save_mat(T=table))
    assert_is_the_table(save_mat(T=table.drop(columns="y"), y=np.array(Y)))
    path = save_mat(T=table, X=np.eye(2), y=np.array([7.0, 8]))
    assert load(path).y.tolist() == load_response(path)[0].tolist() == [7, 8]
    assert_is_the_table(path, features="T")
    assert_is_the_table(path, sheet="T")


def test_strings_and_categoricals_of_matlab_are_text(save_mat):
    names = np.array(["größe", "age"], np.dtypes.StringDType())
    path = save_mat(X=np.eye(3, 2), names=names, y=pandas.Categorical(["ill", None, "well"]))
    data = load(path, on_missing="drop")
    assert (data.feature_names, data.y.tolist()) == (["größe", "age"], ["ill", None, "well"])
    assert read_variables(path)["names"] == ["größe", "age"]
    with pytest.raises(ValueError, match=r"entry 2 of y .*`on_missing`"):
        load(path)


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("d.dta", lambda path: FRAME[["y"]].to_stata(path), "a Stata file"),
        ("d.csv", FRAME.to_feather, "a Feather file"),
        ("d.csv", FRAME.to_parquet, r"a Parquet file; end its name in \.parquet"),
        ("d.csv", lambda path: path.write_bytes(gzip.compress(CSV.encode())), "a gzip file"),
        ("d", lambda path: path.write_bytes(b"%PDF-1.7\n%\xe2\xe3\n"), "a PDF file"),
        ("d.bed", lambda path: path.write_bytes(b"\x6c\x1b\x01\xff"), "PLINK genotypes"),
        ("d.bin", np.arange(9.0).tofile, "binary file of an unknown format"),
    ],
)
def test_a_binary_file_gets_no_advice_on_encodings(tmp_path, name, write, message):
    write(tmp_path / name)
    with pytest.raises(ValueError, match=message):
        load(tmp_path / name)
