"""Build a release on Linux: the source archive, a wheel per platform, and the archive for MATLAB.

Needs ``pip install ".[release]"``. The wheels are built from the source archive, which proves that
it is complete. Downloads and compiled objects are kept in build/release.
"""

import argparse
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from cross_build import build_wheel
from downloads import numpy_headers, python_files
from matlab_archive import write_archive
from targets import CACHE, ROOT, TARGETS


def build_source_archive(folder: Path) -> Path:
    command = [sys.executable, "-m", "build", "--quiet", "--sdist", "--no-isolation"]
    subprocess.run([*command, "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.tar.gz"))


def unpack(archive: Path) -> Path:
    """Always to the same place, since paths are part of the keys of zig's cache."""
    shutil.rmtree(CACHE / "source", ignore_errors=True)
    shutil.unpack_archive(archive, CACHE / "source")
    return next((CACHE / "source").iterdir())


def build_release(folder: Path) -> None:
    oldest = "{}.{}".format(*runpy.run_path(str(ROOT / "setup.py"))["OLDEST_PYTHON"])
    print("Fetching each platform's headers", flush=True)
    headers = {
        target: (python_files(target, oldest), numpy_headers(target)) for target in TARGETS.values()
    }
    print("Building the source archive", flush=True)
    source = unpack(build_source_archive(folder))
    for target in headers:
        print(f"Building the wheel for {target.tag}", flush=True)
        # setuptools remembers which folders it has made, so each wheel gets a new process.
        with ProcessPoolExecutor(1, get_context("spawn"), os.chdir, (source,)) as process:
            process.submit(build_wheel, target, *headers[target], folder).result()
    write_archive(folder, [target.wheel_in(folder) for target in headers])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to put the files")
    folder = parser.parse_args().folder.resolve()
    if os.environ.get("SLEP_CHECKED"):
        parser.error("SLEP_CHECKED asks for a slow build with sanitizers; unset it")
    if folder.is_file():
        parser.error(f"{folder} is a file; give a folder")
    folder.mkdir(parents=True, exist_ok=True)
    # The files arrive together, so a failed run leaves an earlier release as it was.
    with tempfile.TemporaryDirectory(dir=folder) as unfinished:
        build_release(Path(unfinished))
        for path in sorted(Path(unfinished).iterdir()):
            print(path.replace(folder / path.name))


if __name__ == "__main__":
    main()
