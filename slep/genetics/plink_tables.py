"""The text files of PLINK: samples in .fam or .psam, and markers in .bim or .pvar."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from slep.genetics.markers import Markers, Texts

# The columns of files without a header, under the names that PLINK 2 gives them.
FAM = ("FID", "IID", "PAT", "MAT", "SEX", "PHENO1")
BIM = ("CHROM", "ID", "CM", "POS", "ALT", "REF")


def read_samples(path: Path) -> tuple[Texts, Texts]:
    """The family and individual IDs. Without a column for it, the family is 0, as in PLINK 2."""
    columns = _read_columns(path, FAM, ("IID",), np.inf)
    individual = columns["IID"]
    if individual[0].upper() == "IID":  # the .bed file's padding could hide the extra line
        raise ValueError(f"{path} begins with a header; remove it, as PLINK's files have none")
    return np.array(columns.get("FID", ["0"] * len(individual))), np.array(individual)


def read_markers(path: Path) -> Markers:
    wanted = "CHROM", "ID", "POS", "ALT", "REF"
    columns = _read_columns(path, BIM, wanted, 6)
    chromosomes, name, places, allele, other = (columns[name] for name in wanted)
    # A program that took the chromosomes for numbers writes 1.0.
    chromosome = np.array([word.removesuffix(".0") for word in chromosomes])
    position = np.array([_position(word, path) for word in places])
    position[(position <= 0) | (chromosome == "0")] = np.nan
    return Markers(np.array(name), chromosome, position, np.array(allele), np.array(other))


def _read_columns(
    path: Path, names: tuple[str, ...], needed: tuple[str, ...], most: float
) -> dict[str, list[str]]:
    """The columns with these names, separated by white space. R's quotes are dropped.

    A file of PLINK 2 may have comments, and a header that gives its own names. Both start with #.
    """
    columns: dict[str, list[str]] = {name: [] for name in names}
    places, least = list(enumerate(columns.values())), len(names)
    may_be_header = path.suffix in (".psam", ".pvar")
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if not (row := line.replace('"', "").split()):
                    continue
                if may_be_header and line[0] == "#":
                    if (header := line[1:].split())[:1] in ([names[0]], [needed[0]]):
                        columns = {name: [] for name in names if name in header}
                        places = [(header.index(name), words) for name, words in columns.items()]
                        least, most = max(place for place, _ in places) + 1, np.inf
                    continue
                if not least <= len(row) <= most:
                    raise ValueError(
                        f"line {number} of {path} has {len(row)} columns; it needs {least}, "
                        "separated by spaces or tabs"
                    )
                may_be_header = False
                for place, words in places:
                    words.append(row[place])
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not text in UTF-8 ({error}); save it as UTF-8") from None
    if absent := [name for name in needed if name not in columns]:
        raise ValueError(f"the header of {path} lacks the column {absent[0]}")
    if not columns[needed[0]]:
        raise ValueError(f"{path} is empty; it needs one line per sample or marker")
    return columns


def _position(word: str, path: Path) -> float:
    with suppress(ValueError):
        position = 0.0 if word in ("NA", ".") else float(word)
        if position.is_integer():
            return position
    fourth = "; the fourth column must be a whole number of base pairs, and there is no header"
    advice = fourth if path.suffix == ".bim" else "; it must be a whole number of base pairs"
    raise ValueError(f"{path} gives the position {word!r}{advice}")
