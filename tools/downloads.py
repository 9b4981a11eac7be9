"""Python and NumPy for other platforms, from conda-forge and PyPI. Each is fetched once."""

import asyncio
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy
import rattler
from rattler.package_streaming import download_and_extract
from targets import CACHE, Target


def cached(name: str, fill: Callable[[Path], object]) -> Path:
    """A folder of the cache. One that an interrupted run left half full is filled again."""
    folder, done = CACHE / name, CACHE / f"{name}.done"
    if not (done.exists() and folder.exists()):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        fill(folder)
        done.touch()
    return folder


def gateway() -> rattler.Gateway:
    return rattler.Gateway(cache_dir=CACHE / "conda" / "index")


def python_files(target: Target, version: str) -> Path:
    """Python's own package, for its headers and for the import library of Windows."""

    async def fetch(folder: Path) -> None:
        spec = f"python {version}.* *_cpython"
        found = await gateway().query(["conda-forge"], [target.conda], [spec], recursive=False)
        newest = max(record for records in found for record in records)
        await download_and_extract(rattler.Client(), newest.url, folder, newest.sha256)

    return cached(f"headers/python-{version}-{target.conda}", lambda to: asyncio.run(fetch(to)))


def numpy_headers(target: Target) -> Path:
    """They differ by platform, and must be of the version whose declarations Cython reads."""

    def fetch(folder: Path) -> None:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--no-deps"]
        where = ["--target", str(folder), "--platform", target.numpy_tag]
        subprocess.run([*pip, *where, f"numpy=={numpy.__version__}"], check=True)

    folder = cached(f"headers/numpy-{numpy.__version__}-{target.conda}", fetch)
    return folder / "numpy" / "_core" / "include"


def virtual_package(name: str, version: str) -> rattler.GenericVirtualPackage:
    """conda's way to describe the system that packages must suit."""
    return rattler.GenericVirtualPackage(
        rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
    )


def python_environment(target: Target, version: str | None) -> Path:
    """A Python that can run, with pip. With no version, it is the newest."""

    async def fetch(folder: Path) -> None:
        system = {"__win": "10"} if target.is_windows else {"__unix": "0", "__glibc": "2.28"}
        records = await rattler.solve(
            ["conda-forge"],
            [f"python {version}.*" if version else "python-gil", "pip"],
            gateway(),
            platforms=[target.conda, "noarch"],
            virtual_packages=[virtual_package(*item) for item in system.items()],
        )
        await rattler.install(
            records,
            folder,
            cache_dir=CACHE / "conda" / "packages",
            platform=rattler.Subdir(target.conda),
            execute_link_scripts=False,
            show_progress=False,
        )

    return cached(f"hosts/{target.conda}-{version or 'newest'}", lambda to: asyncio.run(fetch(to)))
