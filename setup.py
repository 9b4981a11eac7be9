"""Compile ``_ext/`` as ``slep._ext``; the metadata is in pyproject.toml."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any

import numpy
from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

# The build of tests/stress/checked, which stops at any bad access or undefined operation.
CHECKED = os.environ.get("SLEP_CHECKED") == "1"
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow"] if CHECKED else []

# Cython resolves a cimport by its path, so the sources are staged under their package's name.
STAGE = Path("build/checked/cython" if CHECKED else "build/cython")

# With the limited API of this Python, one wheel serves every later one. A build from source uses
# that API too, so the tests run the same code. Free-threaded Python does not have it.
OLDEST_PYTHON = (3, 10)
MACROS = [("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")]
if not sysconfig.get_config_var("Py_GIL_DISABLED"):
    MACROS.append(("Py_LIMITED_API", "0x{:02x}{:02x}0000".format(*OLDEST_PYTHON)))

# Neither -f flag changes a value: they let loops with a branch or a square root vectorise.
FLAGS = {"gcc": ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math"], "msvc": ["/O2"]}
if CHECKED:
    FLAGS["gcc"] = ["-O1", "-g1", "-fno-wrapv", "-fno-sanitize-recover=all", "-DSLEP_CHECKED"]

# Each module of _ext/simd is built once per level; slep/_ext/simd/__init__.py picks one at import.
X86_LEVELS = {
    "gcc": {
        "avx2": ["-mavx2", "-mfma"],
        "avx512": ["-mavx512f", "-mavx512vl", "-mavx512dq", "-mavx512bw", "-mfma"],
    },
    "msvc": {"avx2": ["/arch:AVX2"], "avx512": ["/arch:AVX512"]},
}

# Cython works in parallel only where processes fork. Others would import the build tool again.
PROCESSES = os.cpu_count() if sys.platform == "linux" and sys.version_info < (3, 14) else 0

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "wraparound": False,
    "initializedcheck": CHECKED,
    "cdivision": True,
    "cpow": True,
    "auto_pickle": False,
    "embedsignature": True,
}


# These folders are installed inside the package, side by side, as slep_selftest expects them.
DATA = {f"slep.{name}": name for name in ("matlab_compat", "matlab_recorder", "reference_data")}


def extension(name: str, source: Path, flags: list[str]) -> Extension:
    return Extension(
        name,
        [source.as_posix()],
        include_dirs=[numpy.get_include()],
        define_macros=MACROS,
        extra_compile_args=flags + SANITIZERS,
        extra_link_args=SANITIZERS,
    )


def variants(module: Extension, platform: str, compiler: str) -> list[Extension]:
    """A module of _ext/simd at every level, and any other module as it is."""
    package, _, name = module.name.rpartition(".")
    if package != "slep._ext.simd":
        return [module]
    levels: dict[str, list[str]] = {"baseline": []}
    if platform.endswith(("x86_64", "amd64")):
        levels |= X86_LEVELS[compiler]
    source = Path(module.sources[0])
    built = []
    for level, flags in levels.items():
        # A folder per level, or the levels would share an object file, and MSVC's .lib and .exp.
        folder = source.parent / level
        folder.mkdir(exist_ok=True)
        copy = Path(shutil.copy2(source, folder))
        built.append(extension(f"{package}.{level}.{name}", copy, FLAGS[compiler] + flags))
    return built


def extensions(platform: str, compiler: str) -> list[Extension]:
    shutil.copytree("_ext", STAGE / "slep" / "_ext", dirs_exist_ok=True)
    sources = [Path("slep", path) for path in sorted(Path("_ext").rglob("*.pyx"))]
    modules = [
        extension(".".join(path.with_suffix("").parts), STAGE / path, FLAGS[compiler])
        for path in sources
    ]
    translated = cythonize(
        modules, nthreads=PROCESSES, include_path=[str(STAGE)], compiler_directives=DIRECTIVES
    )
    return [variant for module in translated for variant in variants(module, platform, compiler)]


def arguments(platform: str, compiler: str) -> dict[str, Any]:
    """What ``setup`` needs for a platform. Clang takes the flags of "gcc"."""
    return {
        "packages": [*find_packages(include=["slep", "slep.*"]), *DATA],
        "package_dir": DATA,
        "package_data": {
            "": ["py.typed", "*.pyi", "*.csv"],
            "slep.bridge": ["*.c", "*.h"],
            "slep.jobs": ["report.html"],
            "slep.matlab_compat": ["*.m", "private/*.m"],
            "slep.matlab_recorder": ["*.m", "private/*.m"],
            "slep.reference_data": ["*.mat", "README.md"],
        },
        "include_package_data": False,
        "ext_modules": extensions(platform, compiler),
        "options": {"build_ext": {"parallel": os.cpu_count()}},
    }


# tools/release.py calls `arguments` for the other platforms.
if __name__ == "__main__":
    setup(**arguments(sysconfig.get_platform(), "msvc" if sys.platform == "win32" else "gcc"))
