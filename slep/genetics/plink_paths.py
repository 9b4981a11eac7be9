"""Find the files of PLINK that a user means by a path, a pattern or a list."""

import glob
import os
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypeAlias

from slep._core.labels import natural_order

Prefix: TypeAlias = str | os.PathLike[str]
Prefixes: TypeAlias = Prefix | Iterable[Prefix]

# The ending of the calls that belong to each ending.
_CALLS = dict.fromkeys((".bed", ".bim", ".fam"), ".bed") | dict.fromkeys(
    (".pgen", ".pvar", ".psam"), ".pgen"
)
# The flag by which PLINK 2 reads each kind of variant calls.
_VARIANT_CALLS = {".vcf": "--vcf", ".vcf.gz": "--vcf", ".vcf.bgz": "--vcf", ".bcf": "--bcf"}


class PlinkPaths(NamedTuple):
    calls: Path
    markers: Path
    samples: Path


def plink_paths(given: Prefixes) -> list[PlinkPaths]:
    """The sets of files, in the order given. A pattern's matches have chr2 before chr10."""
    prefixes = [given] if isinstance(given, str) or not isinstance(given, Iterable) else [*given]
    if not prefixes or not all(isinstance(prefix, str | os.PathLike) for prefix in prefixes):
        raise ValueError(f"the PLINK files are given as {given!r:.60}; give a path, or a list")
    found = [paths for prefix in prefixes for paths in _matches(os.path.expanduser(prefix))]
    # A shell expands a pattern to all three files of each set.
    return list({paths.calls.resolve(): paths for paths in found}.values())


def _matches(prefix: str) -> list[PlinkPaths]:
    paths = _paths(prefix)
    if paths.calls.exists():
        return [paths]
    is_pattern = glob.escape(prefix) != prefix
    if is_pattern:
        ending = os.path.splitext(prefix)[1]
        stem = prefix.removesuffix(ending) if ending in _CALLS else prefix
        for end in dict.fromkeys([_CALLS.get(ending, ".bed"), ".pgen"]):
            if names := glob.glob(stem + end):
                return [_paths(name) for name in sorted(names, key=natural_order)]
    _refuse_variant_calls(prefix)
    if "*" in prefix:
        raise FileNotFoundError(f"no .bed or .pgen file matches {prefix}")
    return [paths]


def _paths(prefix: str) -> PlinkPaths:
    stem, ending = os.path.splitext(prefix)
    candidates = [prefix + ".bed", prefix + ".pgen"]
    if ending in _CALLS:
        # PLINK 2 also writes a .pgen beside a .bim and a .fam.
        candidates += [stem + _CALLS[ending], *([stem + ".pgen"] if ending != ".bed" else [])]
    calls = next(filter(os.path.exists, candidates), candidates[2 if ending in _CALLS else 0])
    stem, ending = os.path.splitext(calls)
    first = PlinkPaths(Path(calls), Path(stem + ".bim"), Path(stem + ".fam"))
    if ending == ".bed":
        return first
    markers, samples = Path(stem + ".pvar"), Path(stem + ".psam")
    if not markers.exists() and os.path.exists(packed := stem + ".pvar.zst"):
        raise ValueError(
            f"{packed} is compressed; unpack it with\n"
            + _command("--zst-decompress", os.path.abspath(packed), os.path.abspath(markers))
        )
    return PlinkPaths(first.calls, _either(markers, first.markers), _either(samples, first.samples))


def _either(usual: Path, other: Path) -> Path:
    return other if other.exists() and not usual.exists() else usual


def _refuse_variant_calls(prefix: str) -> None:
    for ending, flag in _VARIANT_CALLS.items():
        path = prefix if prefix.lower().endswith(ending) else prefix + ending
        for match in [path] if os.path.exists(path) else sorted(glob.glob(path)):
            raise ValueError(
                f"{match} is a {flag[2:].upper()} file, and slep reads PLINK's files; convert it "
                f"with\n{conversion(flag, match, match[: -len(ending)])}"
            )


def conversion(flag: str, source: str, target: str) -> str:
    """The command that writes the markers with two alleles as target.bed, .bim and .fam."""
    options = "--max-alleles", "2", "--allow-extra-chr", "--make-bed"
    return _command(flag, os.path.abspath(source), *options, "--out", os.path.abspath(target))


def _command(*words: str) -> str:
    return "    " + shlex.join(["plink2", *words])
