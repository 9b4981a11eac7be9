"""Reading 100 MB files against the bare library call, and the start of the command.

slep.files.load also finds the layout, checks every cell and splits off the response, and may cost
1.5 times as much.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import h5py
import hdf5storage
import matio
import numpy as np
import pandas
import rdata
import scipy.io
import xlsxwriter
from python_calamine import CalamineWorkbook

from benchmarks.harness import Comparison, least_time
from slep.files import load

TARGET = 1 / 1.5


def write_csv(path, A, y, separator=",", decimal="."):
    header = separator.join([*(f"x{j}" for j in range(A.shape[1])), "y"])
    np.savetxt(path, np.column_stack([A, y]), "%.6f", separator, header=header, comments="")
    path.write_bytes(path.read_bytes().replace(b".", decimal.encode()))


def write_csv_with_ids(path, A, y):
    as_frame(A, y).rename("patient {}".format).to_csv(path, float_format="%.6f")


def as_frame(A, y):
    return pandas.DataFrame(A).add_prefix("x").assign(y=y)


def write_frame(method, path, A, y, **options):
    getattr(as_frame(A, y), method)(path, **options)


def write_genes_in_rows(path, A, y):
    as_frame(A, y).rename("sample {}".format).T.to_csv(path, float_format="%.6f")


def write_arff(path, A, y):
    lines = [f"@attribute {name} numeric" for name in as_frame(A, y)]
    header = "\n".join(["@relation data", *lines, "@data"])
    np.savetxt(path, np.column_stack([A, y]), "%.6f", ",", header=header, comments="")


def write_rds(path, A, y):
    rdata.write_rds(path, as_frame(A, y))


def write_mat_table(path, A, y):
    matio.save_to_mat(str(path), {"T": as_frame(A, y)}, "v7")


def write_xlsx(path, A, y):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        header = [*(f"x{j}" for j in range(A.shape[1])), "y"]
        for i, row in enumerate([header, *np.column_stack([A, y]).tolist()]):
            sheet.write_row(i, 0, row)


def write_mat(path, A, y, **options):
    scipy.io.savemat(path, {"A": A, "y": y}, **options)


def write_hdf5(path, A, y):
    hdf5storage.savemat(str(path), {"A": A, "y": y}, store_python_metadata=False)


def read_csv(path, **options):
    return pandas.read_csv(path, **options).to_numpy()


def read_parquet(path):
    return pandas.read_parquet(path).to_numpy()


def read_xlsx(path):
    sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
    return np.array(sheet.to_python()[1:])


def read_hdf5(path):
    with h5py.File(path) as file:
        return file["A"][()], file["y"][()]


# The extension, the shape, and the ways to write the file and to read it bare.
CASES = {
    "CSV, tall": (".csv", (105_000, 100), write_csv, read_csv),
    "CSV, wide": (".csv", (525, 20_000), write_csv, read_csv),
    "CSV with IDs": (".csv", (200_000, 10), write_csv_with_ids, partial(read_csv, index_col=0)),
    "CSV with semicolons and decimal commas": (
        ".csv",
        (10_500, 1000),
        partial(write_csv, separator=";", decimal=","),
        partial(read_csv, sep=";", decimal=","),
    ),
    "CSV, gzip": (
        ".csv.gz",
        (10_500, 200),
        partial(write_frame, "to_csv", index=False, float_format="%.6f"),
        read_csv,
    ),
    "Parquet": (".parquet", (100_000, 100), partial(write_frame, "to_parquet"), read_parquet),
    "ARFF": (".arff", (10_000, 100), write_arff, scipy.io.arff.loadarff),
    ".rds": (".rds", (50_000, 100), write_rds, rdata.read_rds),
    ".mat table": (".mat", (50_000, 100), write_mat_table, lambda p: matio.load_from_mat(str(p))),
    ".mat v6": (".mat", (2500, 5000), write_mat, scipy.io.loadmat),
    ".mat v7": (".mat", (2500, 5000), partial(write_mat, do_compression=True), scipy.io.loadmat),
    ".mat v7.3": (".mat", (2500, 5000), write_hdf5, read_hdf5),
    "xlsx": (".xlsx", (2000, 100), write_xlsx, read_xlsx),
}


def reading(settings, suffix, shape, write, bare, load=load):
    rng, (m, n) = settings.rng(), settings.shape(*shape)
    A, y = rng.standard_normal((m, n)), rng.standard_normal(m)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data" + suffix)
        write(path, A, y)
        data = load(path)
        assert max(np.abs(data.A - A).max(), np.abs(data.y - y).max()) < 1e-6
        times = [least_time(partial(read, path), settings.repeats) for read in (bare, load)]
        note = f"{m} x {n}, {path.stat().st_size / 1e6:.0f} MB"
    return Comparison("library", *times, None if suffix == ".xlsx" else TARGET, note)


def categoricals(settings):
    rng, (m, n) = settings.rng(), settings.shape(100_000, 200)
    frame = as_frame(rng.standard_normal((m, n)), rng.standard_normal(m)).round(4)
    words = list(frame)[:n:10]
    frame[words] = rng.choice(["north", "south", "east", "west", "centre"], (m, len(words)))
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "data.csv"), index=False)
        assert (load(path).A[words].to_numpy() == frame[words].to_numpy()).all()
        calls = partial(pandas.read_csv, path), partial(load, path)
        times = [least_time(call, settings.repeats) for call in calls]
    return Comparison("library", *times, TARGET, f"{m} x {n}, {len(words)} of words")


def python(*words):
    return subprocess.run([sys.executable, *words], check=True, capture_output=True).stdout


def start(settings):
    assert b"usage: slep" in python("-m", "slep", "--help")
    calls = partial(python, "-c", "import numpy"), partial(python, "-m", "slep", "--help")
    return Comparison("import numpy", *(least_time(call, settings.repeats) for call in calls), 0.8)


SCRIPT = """
import sys, pandas, slep
table = pandas.read_csv(sys.argv[1]).to_numpy()
A, y, lasso = table[:, :-1], table[:, -1], slep.penalties.L1()
cv = slep.cross_validate(A, y, lasso, cv=10, standardize=True, random_state=0, n_jobs=-1)
print(f"{cv.best_lambda:.5g}", end="")
"""


def small_command(settings):
    """Nearly all of it is the loading of libraries."""
    A = settings.rng().standard_normal(settings.shape(200, 41))
    with tempfile.TemporaryDirectory() as folder:
        write_csv(path := Path(folder, "data.csv"), A[:, 1:], A[:, :5].sum(axis=1))
        calls = partial(python, "-c", SCRIPT, path), partial(python, "-m", "slep", "cv", path)
        assert calls[0]() in calls[1]()
        return Comparison("script", *(least_time(call, settings.repeats) for call in calls), 1)


def workloads(settings):
    yield "slep --help", partial(start, settings)
    yield "slep cv on a small CSV", partial(small_command, settings)
    for name, case in CASES.items():
        yield f"load {name}", partial(reading, settings, *case)
    yield "load CSV with categoricals", partial(categoricals, settings)
    genes = ".csv", (200, 20_000), write_genes_in_rows, partial(read_csv, index_col=0)
    yield "load CSV, transposed", partial(reading, settings, *genes, partial(load, transpose=True))
