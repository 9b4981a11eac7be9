import tempfile
import tracemalloc

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose
from recorded import assert_recorded, cases_of, data_of
from sklearn.datasets import dump_svmlight_file

import slep

TEXT = "1 1:0.5 3:2\n-1\n-1 2:-1e-1 3:4\n"
DENSE, LABELS = np.array([[0.5, 0, 2], [0, 0, 0], [0, -0.1, 4]]), np.array([1, -1, -1])


def written(folder, texts, m, n):
    for k, text in enumerate(texts, 1):
        (folder / f"part_{k}.txt").write_bytes(text.encode())
    return {"fileName": folder / "part", "fileNum": len(texts), "m": m, "n": n}


@pytest.mark.parametrize("case", cases_of("LeastR_seq") + cases_of("LogisticR_seq"), ids=str)
def test_the_files_give_what_is_recorded(case, tmp_path):
    A, _, z, opts = case.arguments(tmp_path)
    fields = written(tmp_path, data_of(case.file)["files"], *A.shape)
    assert_recorded(getattr(slep, case.file)(z, opts | fields), case)


@pytest.mark.parametrize("name", ["LeastR", "LogisticR"])
@pytest.mark.parametrize("texts", [[TEXT * 2], [TEXT, "", "1 1:0.5 3:2", "-1\n-1 2:-.1 3:4"]])
@pytest.mark.parametrize(
    "given", [{}, {"nFlag": 1}, {"nFlag": 2}, {"nFlag": 1, "mu": [1, 0, 2, 0]}]
)
def test_any_cut_into_files_gives_the_run_on_the_matrix(name, texts, given, tmp_path):
    A, y = np.pad(np.tile(DENSE, (2, 1)), [(0, 0), (0, 1)]), np.tile(LABELS, 2)
    opts = given | {"tFlag": 5, "maxIter": 8, "rFlag": 1}
    fit = getattr(slep, f"{name}_seq")(0.1, opts, **written(tmp_path, texts, 6, 4))
    for got, expected in zip(fit, getattr(slep, name)(A, y, 0.1, opts), strict=True):
        assert_allclose(got, expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace(" ", " \t").replace("\n", " \n\n"),
        "# a comment\n+" + TEXT.rstrip(),
    ],
)
def test_a_file_may_be_saved_in_any_usual_way(text, tmp_path):
    fit = slep.LeastR_seq(0.1, written(tmp_path, [text], 3, 3))
    assert_allclose(fit.x, slep.LeastR(DENSE, LABELS, 0.1).x)


@pytest.mark.parametrize(
    "line", ["1 0:1", "1 4:1", "1 99999999999:1", "1 2:1 2:1", "1 1:nan", "inf", "1 1:0,5", "1 2 3"]
)
def test_a_bad_line_is_rejected_with_the_name_of_its_file(line, tmp_path):
    with pytest.raises(ValueError, match=r"part_2\.txt"):
        slep.LeastR_seq(0.1, written(tmp_path, [TEXT, line], 4, 3))


@pytest.mark.parametrize("name", ["fileName", "fileNum", "m", "n"])
@pytest.mark.parametrize("value", [None, 2.5])
def test_a_missing_or_bad_field_is_named(name, value, tmp_path):
    with pytest.raises(ValueError, match=rf"opts\.{name}\b"):
        slep.LeastR_seq(0.1, written(tmp_path, [TEXT], 3, 3) | {name: value})


@pytest.mark.parametrize("files", [1, 2])
def test_another_number_of_lines_is_rejected(files, tmp_path):
    with pytest.raises(ValueError, match=f"m is 5, but the files hold {3 * files}"):
        slep.LeastR_seq(0.1, written(tmp_path, [TEXT] * files, 5, 3))


def test_a_missing_file_is_an_os_error_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(FileNotFoundError, match="part_2"):
        slep.LeastR_seq(0.1, written(tmp_path, [TEXT], 3, 3), fileNum=2)
    assert [path.name for path in tmp_path.iterdir()] == ["part_1.txt"]


def test_a_field_of_the_wrong_case_gives_one_warning(tmp_path):
    with pytest.warns(UserWarning, match="LeastR_seq ignores opts.maxiter") as caught:
        slep.LeastR_seq(0.1, written(tmp_path, [TEXT], 3, 3) | {"maxiter": 1})
    assert len(caught) == 1


def test_memory_stays_far_below_the_size_of_the_data(rng, tmp_path):
    rows = scipy.sparse.csr_matrix(rng.integers(1, 9, (10, 300)))
    dump_svmlight_file(rows, np.arange(10), str(tmp_path / "text"), zero_based=False)
    opts = written(tmp_path, [(tmp_path / "text").read_text()] * 60, 600, 300)
    solve = slep.LeastR_seq
    tracemalloc.start()
    solve(0.1, opts, maxIter=2, nFlag=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60 * rows.data.nbytes / 3
