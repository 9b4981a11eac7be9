"""Two public data sets, as Debian ships them under the GPL.

    mkdir data && cd data && apt-get download gemma-doc r-cran-qtl
    for package in *.deb; do dpkg -x "$package" .; done
    export SLEP_GENETICS_DATA=$PWD

gemma-doc has the heterogeneous stock mice of Valdar et al. (2006), and r-cran-qtl the Arabidopsis
lines of R/qtl's data set multitrait.
"""

import gzip
import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

# Without the variable, installed packages serve.
ROOT = Path(os.environ.get("SLEP_GENETICS_DATA", "/"))
MICE = ROOT / "usr/share/doc/gemma/example"
PLANTS = ROOT / "usr/lib/R/site-library/qtl/data/multitrait.RData"


def available():
    return (MICE / "mouse_hs1940.geno.txt.gz").exists() and PLANTS.exists()


def mice():
    """Dosages of 1940 mice, each marker's chromosome and position, and the traits CD8 and MCH."""

    def table(name, **options):
        return pd.read_csv(MICE / f"mouse_hs1940.{name}.txt.gz", header=None, **options)

    dosages = table("geno", index_col=0, skipinitialspace=True, low_memory=False).iloc[:, 2:]
    places = table("anno", sep="\t", index_col=0).loc[dosages.index]
    traits = table("pheno", sep="\t")[[0, 5]].to_numpy()
    return dosages.to_numpy(float).T, places[2].to_numpy(), places[1].to_numpy(float), traits


def mice_as_plink(folder):
    """Unpack the mice's PLINK files. Returns their prefix, the mice's IDs and the two traits."""
    for ending in "bed", "bim", "fam":
        packed = (MICE / f"mouse_hs1940.{ending}.gz").read_bytes()
        Path(folder, f"mice.{ending}").write_bytes(gzip.decompress(packed))
    fam = pd.read_csv(Path(folder, "mice.fam"), sep="\t", header=None)
    return Path(folder, "mice"), fam[1].tolist(), fam[[5, 10]].to_numpy()


def plants():
    """Genotypes coded 1 and 2, with NaN, and the logarithms of 24 traits, for complete lines."""
    import rdata

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Missing constructor for R class")
        cross = rdata.read_rda(PLANTS)["multitrait"]
    X = np.hstack([np.asarray(part["data"], float) for part in cross["geno"].values()])
    Y = cross["pheno"].to_numpy(float)
    complete = ~np.isnan(Y).any(axis=1)
    return X[complete], np.log(Y[complete])
