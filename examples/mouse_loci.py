"""From PLINK files to ranked markers and a Manhattan plot, on real mice.

The heterogeneous stock mice of Valdar et al. (2006) come with Debian's package gemma-doc:

    apt-get download gemma-doc && dpkg -x gemma-doc*.deb gemma
    python examples/mouse_loci.py gemma/usr/share/doc/gemma/example

The two traits are the fraction of CD8+ cells and the mean cell haemoglobin. Many mice lack one of
them, and the mice are related, so the default model is a mixed one. The path goes on to 50 markers,
and the plot shows which of them pass the threshold.
"""

import argparse
import gzip
import tempfile
from pathlib import Path

import pandas as pd

import slep
from slep import genetics


def unpack(source, folder):
    for ending in "bed", "bim", "fam":
        packed = (source / f"mouse_hs1940.{ending}.gz").read_bytes()
        Path(folder, f"mice.{ending}").write_bytes(gzip.decompress(packed))
    return Path(folder, "mice")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", type=Path, help="the folder of mouse_hs1940.bed.gz")
    parser.add_argument("--model", default="lmm-lasso", choices=genetics.MODELS)
    parser.add_argument("--plot", default="mouse_loci.png", help="the picture to write")
    given = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        prefix = unpack(given.source, folder)
        # This .fam file carries the traits in its sixth and eleventh columns.
        mice = pd.read_csv(prefix.with_suffix(".fam"), sep="\t", header=None)
        ids, traits = mice[1], mice[[5, 10]]
        table = genetics.associate(prefix, ids, ["CD8", "MCH"], traits, given.model, n_markers=50)

    print(f"{len(table.samples)} mice; {table.filtered} markers failed the filters")
    print(table)
    slep.plot.manhattan(table).figure.savefig(given.plot, dpi=110)


if __name__ == "__main__":
    main()
