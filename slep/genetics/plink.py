"""Read PLINK 1 binary files, and match their samples to a table's."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np

from slep._core.extras import require
from slep._core.types import ArrayLike, Indices
from slep._core.warnings import warn_caller
from slep.genetics.genotypes import Genotypes
from slep.genetics.markers import Markers, Texts
from slep.genetics.packing import column_blocks, pack

# The names under which bed-reader takes the columns of a .fam file and of a .bim file.
FAM = ("fid", "iid", "father", "mother", "sex", "pheno")
BIM = ("chromosome", "sid", "cm_position", "bp_position", "allele_1", "allele_2")


class Fileset:
    """The files prefix.bed, prefix.bim and prefix.fam. The prefix may have such an ending."""

    def __init__(self, prefix: str | os.PathLike[str]) -> None:
        stem = os.path.expanduser(prefix)
        if stem.endswith((".bed", ".bim", ".fam")) and not os.path.exists(stem + ".bed"):
            stem = stem[:-4]
        self.bed, self.bim, self.fam = (Path(stem + end) for end in (".bed", ".bim", ".fam"))
        self.family, self.individual = _read_columns(self.fam, np.inf)[:2]
        if self.individual[0].upper() == "IID":  # the .bed file's padding could hide the extra line
            raise ValueError(
                f"{self.fam} begins with a header; remove it, as PLINK's files have none"
            )
        chromosome, name, _, text, allele, other = _read_columns(self.bim, 6)
        # A program that took the chromosomes for numbers writes 1.0.
        chromosome = np.array([word.removesuffix(".0") for word in chromosome.tolist()])
        position = np.array([_position(word, self.bim) for word in text.tolist()])
        position[(position <= 0) | (chromosome == "0")] = np.nan
        self.markers = Markers(name, chromosome, position, allele, other)

    def find(self, ids: ArrayLike) -> Indices:
        """The row of each individual ID, or of each pair of family and individual; -1 if absent."""
        given = np.asarray(ids, dtype=str)
        if given.ndim == 1:
            wanted, known = given.tolist(), self.individual.tolist()
        elif given.shape[1:] == (2,):
            wanted = [tuple(pair) for pair in given.tolist()]
            known = list(zip(self.family.tolist(), self.individual.tolist(), strict=True))
        else:
            raise ValueError(
                f"the sample IDs have shape {given.shape}; give one ID per sample, or one pair of "
                "family and individual ID"
            )
        rows = {key: row for row, key in enumerate(known)}
        in_table, in_file = Counter(wanted), Counter(known)
        for key in filter(rows.__contains__, wanted):
            if in_file[key] > 1:
                raise ValueError(
                    f"{self.fam} lists the sample {key!r} {in_file[key]} times; "
                    "give each sample as a unique pair of family and individual ID"
                )
            if in_table[key] > 1:
                raise ValueError(f"the sample {key!r} is given {in_table[key]} times; keep one")
        found = np.array([rows.get(key, -1) for key in wanted], np.intp)
        if given.ndim == 2:
            self._check_families(given, found)
        return found

    def _check_families(self, pairs: Texts, found: Indices) -> None:
        """Tell of samples that would match but for their family. Families may reuse other IDs."""
        counts = Counter(self.individual.tolist())
        unclaimed = np.delete(np.arange(len(self.family)), found[found >= 0])
        rows = {key: row for row in unclaimed if counts[key := str(self.individual[row])] == 1}
        strays = [pair for pair in pairs[found < 0].tolist() if pair[1] in rows]
        if not strays:
            return
        family, individual = strays[0]
        fault = (
            f"the individual {individual!r} is given in the family {family!r}, but {self.fam} has "
            f"it in {str(self.family[rows[individual]])!r}. The family IDs differ for "
            f"{len(strays)} of {len(pairs)} samples"
        )
        advice = "correct them, or match by the individual ID alone"
        if found.max() < 0:
            raise ValueError(f"{fault}; {advice}")
        warn_caller(f"{fault}, which are not matched; {advice}")

    def read(self, rows: Indices) -> Genotypes:
        m, n = len(self.individual), len(self.markers)
        size, expected = self.bed.stat().st_size, 3 + (m + 3) // 4 * n
        if size != expected:
            raise ValueError(
                f"{self.bed} has {size} bytes, but the {m} samples of {self.fam.name} and the {n} "
                f"markers of {self.bim.name} need {expected}; the three files must belong together"
            )
        reader = require("bed_reader", "genetics")
        unread = dict.fromkeys(FAM + BIM)
        try:
            with reader.open_bed(self.bed, m, n, properties=unread, num_threads=1) as bed:
                blocks = column_blocks(len(rows), n)
                codes = pack(bed.read((rows, index), dtype="int8") for index in blocks)
        except ValueError as error:
            raise ValueError(f"{self.bed} is not a PLINK 1 .bed file: {error}") from None
        return Genotypes.packed(codes, self.markers, self.individual[rows])


def read_plink(prefix: str | os.PathLike[str], samples: ArrayLike | None = None) -> Genotypes:
    """Read prefix.bed, prefix.bim and prefix.fam. Each entry counts the first allele of the .bim.

    No marker is dropped: call the result's filter method for that. A position of 0 or less, or on
    chromosome 0, is unknown.

    Args:
        prefix: The path without its ending, or with any of the three.
        samples: Individual IDs, or pairs of family and individual ID, in the order wanted; by
            default all.
    """
    files = Fileset(prefix)
    if samples is None:
        return files.read(np.arange(len(files.individual)))
    rows = files.find(samples)
    if len(rows) == 0 or rows.min() < 0:
        absent = np.asarray(samples, dtype=str)[rows < 0].tolist()
        raise ValueError(
            f"samples holds {len(rows)} IDs, of which {len(absent)} are not in {files.fam}: "
            f"{absent[:3]}; give one or more, all from there"
        )
    return files.read(rows)


def _read_columns(path: Path, most: float) -> list[Texts]:
    """The first six columns, parted by any white space. The quotes that R writes are dropped."""
    try:
        text = path.read_text("utf-8-sig").replace('"', "")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not text in UTF-8 ({error}); save it as UTF-8") from None
    rows = [line.split() for line in text.splitlines()]
    for number, row in enumerate(rows, 1):
        if row and not 6 <= len(row) <= most:
            raise ValueError(
                f"line {number} of {path} has {len(row)} columns; it needs 6, parted by spaces or "
                "tabs"
            )
    if not any(rows):
        raise ValueError(f"{path} is empty; it needs one line per sample or marker")
    return [np.array([row[column] for row in rows if row]) for column in range(6)]


def _position(word: str, path: Path) -> float:
    with suppress(ValueError):
        position = 0.0 if word in ("NA", ".") else float(word)
        if position.is_integer():
            return position
    raise ValueError(
        f"{path} gives the position {word!r}; the fourth column must be a whole number of base "
        "pairs, and there is no header"
    )
