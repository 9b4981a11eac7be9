"""The data sets of R's MASS and survival, which Debian ships under the GPL.

mkdir data && cd data && apt-get download r-cran-mass r-cran-survival
for package in *.deb; do dpkg -x "$package" .; done
export SLEP_CLINICAL_DATA=$PWD
"""

import lzma
import os
import zlib
from pathlib import Path

import pytest
import rdata

# Without the variable, installed packages serve.
LIBRARY = Path(os.environ.get("SLEP_CLINICAL_DATA", "/"), "usr/lib/R/library")

needs_data = pytest.mark.skipif(
    "SLEP_CLINICAL_DATA" not in os.environ and not (LIBRARY / "survival").exists(),
    reason="needs Debian's r-cran-mass and r-cran-survival: see the top of tests/clinical.py",
)


def shipped(package, name, folder=Path()):
    """Copy a data set to NAME.rds. A package packs each one behind 4 bytes of its length."""
    source = LIBRARY / package / "data"
    start, size = rdata.read_rds(source / "Rdata.rdx")["variables"][name]
    packed = (source / "Rdata.rdb").read_bytes()[start + 4 : start + size]
    if packed.startswith(b"Z"):
        filters = [{"id": lzma.FILTER_LZMA2}]
        content = lzma.decompress(packed[1:], lzma.FORMAT_RAW, filters=filters)
    else:
        content = zlib.decompress(packed)
    (file := folder / f"{name}.rds").write_bytes(content)
    return rdata.read_rds(file).rename(columns=str)
