"""Compile ``_ext/`` as ``slep._ext``; the metadata is in pyproject.toml."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

WINDOWS = sys.platform == "win32"
# The build of tests/stress/checked, which stops at any bad access or undefined operation.
CHECKED = os.environ.get("SLEP_CHECKED") == "1"
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow"] if CHECKED else []

# Cython resolves a cimport by its path, so the sources are staged under their package's name.
STAGE = Path("build/checked/cython" if CHECKED else "build/cython")

# Neither -f flag changes a value: they let loops with a branch or a square root vectorise.
FLAGS = ["/O2"] if WINDOWS else ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math"]
if CHECKED:
    FLAGS = ["-O1", "-g1", "-fno-wrapv", "-fno-sanitize-recover=all", "-DSLEP_CHECKED", *SANITIZERS]

# Each module of _ext/simd is built once a level; slep/_ext/simd/__init__.py picks one at import.
LEVELS = {"baseline": []}
if sysconfig.get_platform().endswith(("x86_64", "amd64")):  # the target's, when cross-compiling
    LEVELS["avx2"] = ["/arch:AVX2"] if WINDOWS else ["-mavx2", "-mfma"]
    LEVELS["avx512"] = (
        ["/arch:AVX512"]
        if WINDOWS
        else ["-mavx512f", "-mavx512vl", "-mavx512dq", "-mavx512bw", "-mfma"]
    )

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


def extension(name: str, source: Path, flags: list[str]) -> Extension:
    return Extension(
        name,
        [source.as_posix()],
        include_dirs=[numpy.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
        extra_compile_args=FLAGS + flags,
        extra_link_args=SANITIZERS,
    )


def variants(module: Extension) -> list[Extension]:
    """A module of _ext/simd at every level, and any other module as it is."""
    package, _, name = module.name.rpartition(".")
    if package != "slep._ext.simd":
        return [module]
    source = Path(module.sources[0])
    built = []
    for level, flags in LEVELS.items():
        # One copy a level, or the levels would share one object file.
        copy = shutil.copy2(source, source.with_suffix(f".{level}.c"))
        built.append(extension(f"{package}.{level}.{name}", Path(copy), flags))
    return built


def extensions() -> list[Extension]:
    shutil.copytree("_ext", STAGE / "slep" / "_ext", dirs_exist_ok=True)
    modules = [
        extension(".".join(["slep", *path.with_suffix("").parts]), STAGE / "slep" / path, [])
        for path in sorted(Path("_ext").rglob("*.pyx"))
    ]
    translated = cythonize(modules, include_path=[str(STAGE)], compiler_directives=DIRECTIVES)
    return [variant for module in translated for variant in variants(module)]


# These folders are installed inside the package, side by side, as slep_selftest expects them.
DATA = {"slep.matlab_compat": "matlab_compat", "slep.reference_data": "reference_data"}

setup(
    packages=[*find_packages(include=["slep", "slep.*"]), *DATA],
    package_dir=DATA,
    package_data={
        "": ["py.typed", "*.pyi", "*.csv"],
        "slep.bridge": ["gateway.c"],
        "slep.jobs": ["report.html"],
        "slep.matlab_compat": ["*.m", "private/*.m"],
        "slep.reference_data": ["*.mat", "README.md"],
    },
    include_package_data=False,
    ext_modules=extensions(),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
