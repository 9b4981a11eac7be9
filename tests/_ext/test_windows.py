"""What differs on Windows, on mocks of it. tools/check_release.py runs the real build on Wine."""

import ctypes
import runpy
import shutil
import subprocess
import time
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import numpy as np
import pytest

from slep._ext import simd
from slep._ext.core.clock import monotonic

ROOT = Path(__file__).parents[2]
SPIN_SECONDS = 20e-6

OLD_NAMES = {"AVX2": True, "FMA3": True, "AVX512_SKX": True}
NEW_NAMES = OLD_NAMES | {"X86_V3": True, "X86_V4": True}


@pytest.mark.parametrize(
    ("features", "built", "expected"),
    [
        (NEW_NAMES, "avx2 avx512", "avx512"),
        (OLD_NAMES, "avx2 avx512", "avx512"),
        (OLD_NAMES | {"AVX512_SKX": False}, "avx2 avx512", "avx2"),
        (OLD_NAMES | {"FMA3": False}, "avx2 avx512", "baseline"),
        # NPY_DISABLE_CPU_FEATURES clears only the names that it is given.
        (NEW_NAMES | {"X86_V4": False}, "avx2 avx512", "avx2"),
        (NEW_NAMES | {"X86_V3": False}, "avx2 avx512", "baseline"),
        ({"ASIMD": True}, "avx2 avx512", "baseline"),
        (NEW_NAMES, "", "baseline"),
    ],
)
def test_the_level_follows_the_processor_and_not_the_loops_of_numpy(
    features, built, expected, tmp_path, monkeypatch
):
    as_on_windows = {"SIMD Extensions": {"baseline": ["X86_V2"], "found": ["X86_V3"]}}
    monkeypatch.setattr(np, "show_config", lambda mode: as_on_windows)
    core = np.empty.__self__  # the compiled module, whose name differs in NumPy 1
    monkeypatch.setattr(core, "__cpu_features__", features)
    for level in built.split():
        (tmp_path / level).mkdir()
        (tmp_path / level / f"vectors{EXTENSION_SUFFIXES[0]}").touch()
    assert runpy.run_path(simd.__file__, {"__path__": [str(tmp_path)]})["LEVEL"] == expected


# Each reading takes 1 µs. The tick count, which Python's clock reads, moves every 15.6 ms.
WINDOWS_H = """
typedef union { long long QuadPart; } LARGE_INTEGER;
static long long microseconds = 864000000000;
static int QueryPerformanceFrequency(LARGE_INTEGER* out) { out->QuadPart = 10000000; return 1; }
static int QueryPerformanceCounter(LARGE_INTEGER* out) {
    out->QuadPart = 10 * ++microseconds;
    return 1;
}
static long long GetTickCount64(void) { return ++microseconds / 15625 * 15625 / 1000; }
"""


@pytest.mark.skipif(not shutil.which("cc"), reason="compiles the clock")
def test_the_clock_of_windows_ends_a_spin_on_time(tmp_path):
    (tmp_path / "windows.h").write_text(WINDOWS_H)
    (tmp_path / "mock.c").write_text('#include "clock.h"\ndouble now() { return slep_seconds(); }')
    flags = ["-shared", "-fPIC", "-D_WIN32", "-I.", "-I", ROOT / "_ext" / "core"]
    subprocess.run(["cc", *flags, "mock.c", "-o", "mock.so"], cwd=tmp_path, check=True)
    now = ctypes.CDLL(str(tmp_path / "mock.so")).now
    now.restype = ctypes.c_double
    deadline, microseconds = now() + SPIN_SECONDS, 1
    while now() < deadline:
        microseconds += 1
    assert microseconds in (20, 21)


def test_the_clock_of_this_platform_counts_seconds():
    before, start = time.perf_counter(), monotonic()
    time.sleep(0.02)
    assert 0.01 < monotonic() - start <= time.perf_counter() - before + 1e-3
