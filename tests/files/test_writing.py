import csv
import signal
import subprocess
import sys

import numpy as np
import pytest
import scipy.io

from slep.files import read_table, read_variables, write_csv, write_mat


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_a_written_table_keeps_every_digit_and_accent(tmp_path, rng, name):
    names, values = ["größe", 'a, "b"', "c;d"], rng.standard_normal(3) * [1e-150, 1, 1e150]
    write_csv(tmp_path / name, {"feature": names, "x": values})
    table = read_table(tmp_path / name)
    assert table.text(0) == names
    assert list(map(float, table.text(1))) == values.tolist()


def test_no_name_becomes_a_formula_and_no_number_becomes_text(tmp_path):
    names = ["=1+1", "+a", "-a", "@a", "\t=a"]
    write_csv(tmp_path / "out.csv", {"=head": names, "x": [-1.5] * 5})
    with (tmp_path / "out.csv").open(newline="") as file:
        rows = list(csv.reader(file))
    assert rows == [["'=head", "x"], *(["'" + name, "-1.5"] for name in names)]


def test_a_mat_file_has_columns_doubles_structs_and_cells(tmp_path):
    write_mat(
        tmp_path / "out.mat", {"n": range(3), "s": {"a": 1}, "names": ["größe", "", "体重😀"]}
    )
    n = scipy.io.loadmat(tmp_path / "out.mat")["n"]
    assert (n.shape, n.dtype) == ((3, 1), np.float64)
    found = read_variables(tmp_path / "out.mat")
    assert (found["names"], found["s"]["a"].item()) == (["größe", "", "体重\ufffd"], 1)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(ValueError, match="columns has the lengths 1, 2"):
        write_csv(tmp_path / "out.csv", {"a": [1, 2], "b": [1]})
    with pytest.raises(UnicodeEncodeError, match="surrogates"):
        write_csv(tmp_path / "out.csv", {"a": ["fine", "\ud800"]})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_replaced_file_keeps_its_permissions_and_its_links(tmp_path):
    (tmp_path / "real.csv").touch(0o600)
    (tmp_path / "link.csv").symlink_to("real.csv")
    write_csv(tmp_path / "link.csv", {"a": [1]})
    assert (tmp_path / "real.csv").read_text().split() == ['"a"', "1"]
    assert (tmp_path / "real.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_during_a_write_leaves_the_old_file_and_nothing_else(tmp_path, name):
    (tmp_path / "out.csv").write_text("old")
    script = f"""
import signal, sys
from slep._core.drafts import replacing
signal.signal(signal.{name}, signal.SIG_DFL)
with replacing(sys.argv[1]) as outer, replacing(outer) as inner:
    inner.write_text("new")
    signal.raise_signal(signal.{name})
"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "out.csv"])
    assert done.returncode == -getattr(signal, name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("handler", [signal.SIG_DFL, print])
def test_a_write_leaves_the_programs_signal_handler(tmp_path, handler):
    before = signal.signal(signal.SIGTERM, handler)
    write_csv(tmp_path / "out.csv", {"a": [1]})
    assert signal.signal(signal.SIGTERM, before) == handler
