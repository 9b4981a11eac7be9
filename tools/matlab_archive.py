"""The one download for users of MATLAB and Octave: slep_setup.m, the .m files and the wheels."""

import runpy
import tempfile
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

ROOT = Path(__file__).absolute().parent.parent
TOP = "slep-matlab"

# Each folder of the source, and its place in the archive. slep_setup uses the wheel's copy of
# matlab_compat. This copy, with the recordings, lets slep_replay check SLEP without Python.
FOLDERS = {
    "matlab_setup": ".",
    "matlab_compat": "matlab_compat",
    "matlab_recorder": "matlab_recorder",
    "reference_data": "reference_data",
}
SUFFIXES = {".m", ".mat", ".md", ".py", ".txt"}


def write_archive(folder: Path, wheels: Sequence[Path]) -> Path:
    """Write slep-VERSION-matlab.zip into `folder`, and give its path."""
    versions = {wheel.name.split("-")[1] for wheel in wheels}
    if len(versions) != 1:
        raise ValueError(f"the archive needs wheels of one version, but got {sorted(versions)}")
    target = folder / f"slep-{versions.pop()}-matlab.zip"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        draft = Path(scratch, target.name)
        table = Path(scratch, "known_releases.m")
        table.write_text(_known_releases(), "utf-8")
        files = _sources() | {Path("private", table.name): table}
        files |= {Path("wheels", wheel.name): wheel for wheel in wheels}
        with ZipFile(draft, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name, file in sorted(files.items()):
                archive.write(file, TOP / name)
        draft.replace(target)
    return target


def _sources() -> dict[Path, Path]:
    return {
        place / file.relative_to(ROOT / source): file
        for source, place in FOLDERS.items()
        for file in (ROOT / source).rglob("*")
        if file.suffix in SUFFIXES
    }


def _known_releases() -> str:
    # Run by its path, since importing slep.bridge needs the compiled modules.
    table = runpy.run_path(str(ROOT / "slep" / "bridge" / "releases.py"))
    newest = table["NEWEST_PYTHON"]
    return f"""\
function [releases, newest, oldest] = known_releases()
% The newest Python 3.x of each release, and slep's oldest. Made from slep/bridge/releases.py.

releases = {{{", ".join(map(repr, newest))}}};
newest = {list(newest.values())};
oldest = {table["OLDEST_PYTHON"]};
end
"""
