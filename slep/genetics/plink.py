"""Read PLINK's binary files, and match their samples to a table's."""

from collections import Counter
from pathlib import Path

import numpy as np

from slep._core.display import counted
from slep._core.types import ArrayLike, Indices
from slep._core.warnings import warn_caller
from slep.genetics.call_files import BED_HEADER, BedFile, CallFile, PgenFile, parts_of
from slep.genetics.calls import Calls
from slep.genetics.genotypes import Genotypes
from slep.genetics.markers import Markers, Texts
from slep.genetics.plink_paths import PlinkPaths, Prefixes, conversion, plink_paths
from slep.genetics.plink_tables import read_markers, read_samples


class Fileset:
    """The files that read_plink takes. Messages name them by `fam` and `bim`."""

    def __init__(self, prefix: Prefixes) -> None:
        found = plink_paths(prefix)
        self.fam, others = found[0].samples, len(found) - 1
        self.bim = f"{found[0].markers}" + (f" and {counted(others, 'other')}" if others else "")
        self.family, self.individual = read_samples(self.fam)
        for paths in found[1:]:
            self._check_samples(paths.samples)
        markers = [read_markers(paths.markers) for paths in found]
        self._files = [self._call_file(*pair) for pair in zip(found, markers, strict=True)]
        self.markers = Markers(
            *map(np.concatenate, zip(*(vars(part).values() for part in markers), strict=True))
        )

    def _check_samples(self, path: Path) -> None:
        ours, theirs = np.array([self.family, self.individual]).T, np.array(read_samples(path)).T
        if len(theirs) != len(ours):
            fault = f"{path} has {len(theirs)} samples, but {self.fam} has {len(ours)}"
        elif len(other := np.flatnonzero((ours != theirs).any(axis=1))):
            there, here = (" ".join(ids[other[0]]) for ids in (theirs, ours))
            fault = f"sample {other[0] + 1} is {there!r} in {path}, but {here!r} in {self.fam}"
        else:
            return
        raise ValueError(
            f"{fault}; the files of one study need the same samples in the same order. Use "
            "PLINK's --keep and --indiv-sort to make them agree"
        )

    def _call_file(self, paths: PlinkPaths, markers: Markers) -> CallFile:
        m, n = len(self.individual), len(markers)
        if paths.calls.suffix == ".pgen":
            _refuse_many_alleles(paths, markers)
            return PgenFile(paths.calls, m, n)
        size, expected = paths.calls.stat().st_size, len(BED_HEADER) + (m + 3) // 4 * n
        if size != expected:
            raise ValueError(
                f"{paths.calls} has {size} bytes, but the {m} samples of {paths.samples.name} and "
                f"the {n} markers of {paths.markers.name} need {expected}; the three files must "
                "belong together"
            )
        return BedFile(paths.calls, m, n)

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
        calls = Calls.of(parts_of(self._files), np.array(rows, np.intp))
        return Genotypes.packed(calls, self.markers, self.individual[rows])


def _refuse_many_alleles(paths: PlinkPaths, markers: Markers) -> None:
    if len(many := np.flatnonzero(np.char.count(markers.allele, ","))):
        stem = str(paths.calls.with_suffix(""))
        raise ValueError(
            f"{paths.markers} has {len(many)} markers with more than two alleles, such as "
            f"{str(markers.name[many[0]])!r}; leave them out with\n"
            + conversion("--pfile", stem, f"{stem}.biallelic")
        )


def read_plink(prefix: Prefixes, samples: ArrayLike | None = None) -> Genotypes:
    """Read genotypes from PLINK's binary files.

    These are prefix.bed, .bim and .fam, or else PLINK 2's prefix.pgen, .pvar and .psam. Each entry
    counts the first allele of the .bim, or ALT of the .pvar. A position of 0 or less, or on
    chromosome 0, is read as unknown. No marker is dropped; use `Genotypes.filter` for that.

    More than 4 MiB of calls are read from the files as they are needed, so the files must not
    change while the result is in use. `Genotypes.copy` gives genotypes that need no file.

    Args:
        prefix: The path of the files, with or without one of their endings. For several sets of
            files with the same samples, such as one per chromosome, give a list or a pattern such
            as "chr*".
        samples: The samples to read, in the order wanted, as individual IDs or as pairs of family
            ID and individual ID (default all).

    Returns:
        `Genotypes`, with one row per sample and one column per marker.
    """
    files = Fileset(prefix)
    if samples is None:
        return files.read(np.arange(len(files.individual)))
    rows = files.find(samples)
    if len(rows) == 0 or rows.min() < 0:
        absent = np.asarray(samples, dtype=str)[rows < 0].tolist()
        raise ValueError(
            f"samples holds {len(rows)} IDs, of which {len(absent)} are not in {files.fam}: "
            f"{absent[:3]}; give at least one ID, and only IDs from that file"
        )
    return files.read(rows)
