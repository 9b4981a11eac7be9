"""Name the format of a file that was expected to be text."""

import re
from pathlib import Path

from slep.files.compression import start_of
from slep.files.messages import refusal

# By their first bytes: formats that need another extension or reader, and those that are not read.
_MISNAMED = {
    b"\x1f\x8b": "a gzip file; end its name in .gz, or in .rds if R wrote it",
    b"BZh": "a bzip2 file; end its name in .bz2",
    b"\xfd7zXZ": "an xz file; end its name in .xz",
    b"PK\x03\x04": "a zip file; end its name in .xlsx, .npz or .zip, whichever it is",
    b"\xd0\xcf\x11\xe0": "an Office file; if it is a workbook, end its name in .xls",
    b"PAR1\x15": "a Parquet file; end its name in .parquet",
    b"MATLAB 5.0": "a MATLAB file; end its name in .mat",
    b"MATLAB 7.3": "a MATLAB file; end its name in .mat",
    b"\x93NUMPY": "a NumPy file; end its name in .npy",
    b"\x6c\x1b\x01": "a file of PLINK genotypes; use slep associate, or slep.genetics.read_plink",
}
_FOREIGN = {
    "an SPSS file": (b"$FL", ".sav .zsav"),
    "a Stata file": (b"<stata_dta>", ".dta"),
    "a SAS file": (b"HEADER RECORD*", ".sas7bdat .xpt"),
    "a Feather file": (b"ARROW1", ".feather .arrow"),
    "a PDF file": (b"%PDF-", ".pdf"),
    "an HDF5 file": (b"\x89HDF", ".h5 .hdf5 .h5ad"),
    "an SQLite database": (b"SQLite format", ".sqlite"),
    "an OpenDocument file": (b"mimetypeapplication", ".ods"),
    "a pickle": (b"\x80\x05\x95", ".pkl .pickle"),
    "a tar archive": (b"././@", ".tar .tgz"),
}
# Text in UTF-16 or UTF-32 has zeros too, but never so many in a row.
_BINARY = re.compile(rb"[\x01-\x08\x0e-\x19]|\x00{5}")
_WIDE_TEXT = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")
_REMEDY = "save the table as CSV, Excel or Parquet"


def not_text(path: Path, encoding: str, form: str = "CSV UTF-8") -> ValueError:
    suffix, start = start_of(path)
    for name, (magic, suffixes) in _FOREIGN.items():
        if start.startswith(magic) or suffix in suffixes.split():
            return ValueError(f"{path} is {name}, which slep does not read; {_REMEDY}")
    for magic, remedy in _MISNAMED.items():
        if start.startswith(magic):
            return ValueError(f"{path} is {remedy}")
    if _BINARY.search(start) and not start.startswith(_WIDE_TEXT):
        return ValueError(f"{path} is a binary file of an unknown format; {_REMEDY}")
    remedy = f"save it as {form}, or set $encoding, such as to cp1252 or utf-16"
    return refusal(f"{path} is not text in {encoding}", remedy)
