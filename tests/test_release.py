"""setup.py and the logic of tools/, on a project of two modules and with mocks of compilers."""

import base64
import csv
import hashlib
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import cross_build
import hosts
import numpy as np
import pytest
from packaging.tags import Tag
from packaging.utils import parse_wheel_filename
from targets import LINUX, LINUX_ARM, MACOS_ARM, ROOT, TARGETS, WINDOWS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="a release is made on Linux")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The real setup.py, metadata and data folders, with two empty modules for _ext/."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("setup.py", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    for name in ("matlab_compat", "matlab_recorder", "reference_data"):
        (folder / name).symlink_to(ROOT / name)
    shutil.copytree(ROOT / "slep", folder / "slep", ignore=shutil.ignore_patterns("*.so", "*.pyc"))
    for module in ("core/small", "simd/vectors"):
        (folder / "_ext" / module).parent.mkdir(parents=True)
        (folder / "_ext" / f"{module}.pyx").touch()
    (folder / "python" / "include").mkdir(parents=True)
    (folder / "python" / "include" / "Python.h").touch()
    return folder


def in_new_process(source, call):
    """setuptools and Cython keep state, so each build gets a process, as in a release."""
    script = f"import runpy; globals().update(runpy.run_path({__file__!r})); {call}"
    paths = os.pathsep.join([str(ROOT / "tools"), *sys.path[1:]])
    variables = os.environ | {"PYTHONPATH": paths, "SLEP_CHECKED": ""}
    subprocess.run([sys.executable, "-c", script], cwd=source, env=variables, check=True)


def build_with_a_mock_of_zig(tag):
    """Each "module" is the text of the commands that made it."""

    def zig(target, *arguments):
        *words, output = map(str, [*target.zig, *arguments])
        earlier = [Path(word).read_text() for word in words if word.endswith(".o")]
        Path(output).write_text(" ".join(earlier + words))

    cross_build.zig = zig
    cross_build.build_wheel(TARGETS[tag], Path("python"), Path("their-numpy"), Path("dist"))


@pytest.fixture(scope="module", params=[LINUX, WINDOWS, MACOS_ARM], ids=lambda target: target.tag)
def built(request, source):
    target = request.param
    in_new_process(source, f"build_with_a_mock_of_zig({target.tag!r})")
    with ZipFile(target.wheel_in(source / "dist")) as wheel:
        yield target, wheel


def test_a_wheel_is_tagged_for_its_target_and_every_later_python(built):
    target, wheel = built
    _, version, _, tags = parse_wheel_filename(Path(wheel.filename).name)
    assert tags == {Tag("cp310", "abi3", target.tag)}
    assert f"Tag: cp310-abi3-{target.tag}" in wheel.read(f"slep-{version}.dist-info/WHEEL").decode()
    assert b"Requires-Python: >=3.10" in wheel.read(f"slep-{version}.dist-info/METADATA")


def test_the_record_holds_the_hash_of_every_file(built):
    _, wheel = built
    (record,) = [name for name in wheel.namelist() if name.endswith("/RECORD")]
    listed = {row[0]: row[1] for row in csv.reader(wheel.read(record).decode().splitlines())}
    for name in set(wheel.namelist()) - {record}:
        digest = base64.urlsafe_b64encode(hashlib.sha256(wheel.read(name)).digest())
        assert listed[name] == "sha256=" + digest.decode().rstrip("=")


def test_a_wheel_holds_every_file_of_the_package_and_of_its_data(built, source):
    _, wheel = built
    wanted = set()
    for top in ("slep", "matlab_compat", "matlab_recorder", "reference_data"):
        inside = "" if top == "slep" else "slep/"
        files = [path for path in (source / top).rglob("*") if path.is_file()]
        wanted |= {f"{inside}{path.relative_to(source)}" for path in files if path.suffix != ".pyc"}
    assert wanted - set(wheel.namelist()) == set()


def test_each_module_is_built_with_the_flags_of_setup_py_and_the_headers_of_its_target(built):
    target, wheel = built
    script = runpy.run_path(str(ROOT / "setup.py"))
    levels = {"baseline": []} | ({} if target == MACOS_ARM else script["X86_LEVELS"]["gcc"])
    modules = {"core/small": []} | {f"simd/{name}/vectors": own for name, own in levels.items()}
    suffix = ".pyd" if target == WINDOWS else ".abi3.so"
    expected = {f"slep/_ext/{module}{suffix}": own for module, own in modules.items()}
    assert {name for name in wheel.namelist() if name.endswith((".so", ".pyd"))} == set(expected)
    for name, own in expected.items():
        words = wheel.read(name).decode().split()
        assert {*script["FLAGS"]["gcc"], *target.zig, "-DPy_LIMITED_API=0x030a0000"} <= set(words)
        assert [word for word in words if word.startswith(("-mavx", "-mfma"))] == own
        assert {"-Ipython/include", "-Itheir-numpy"} <= set(words)
        assert f"-I{np.get_include()}" not in words


def build_with_a_mock_of_msvc():
    """setuptools's own driver of MSVC, with a program that writes down its arguments."""
    from distutils.ccompiler import new_compiler

    msvc = new_compiler(compiler="msvc")
    msvc.cc = msvc.linker = str(Path("msvc").resolve())
    msvc.initialized, msvc._paths, msvc.compile_options = True, "", []
    msvc._ldflags = {(msvc.SHARED_OBJECT, False): []}
    for module in runpy.run_path("setup.py")["extensions"]("win-amd64", "msvc"):
        objects = msvc.compile(module.sources, "temp", extra_postargs=module.extra_compile_args)
        output = "lib/" + module.name.replace(".", "/") + ".pyd"
        msvc.link_shared_object(objects, output, export_symbols=["PyInit"])


def test_msvc_gets_its_own_flags_and_no_two_modules_share_a_file(source):
    (source / "msvc").write_text('#!/bin/sh\necho "$@" >> msvc.log\n')
    (source / "msvc").chmod(0o755)
    in_new_process(source, "build_with_a_mock_of_msvc()")
    words = (source / "msvc.log").read_text().split()
    for output in ("/Fo", "/IMPLIB:", "/OUT:"):
        assert len({word for word in words if word.startswith(output)}) == 4
    assert [word for word in words if word.startswith("/arch")] == ["/arch:AVX2", "/arch:AVX512"]
    assert [word for word in words if word.startswith(("-O", "-f", "-m"))] == []


@pytest.mark.parametrize("versions", [[], ["1.0", "2.0"]])
def test_a_release_has_one_wheel_per_target(versions, tmp_path):
    for version in versions:
        (tmp_path / f"slep-{version}-cp310-abi3-win_amd64.whl").touch()
    with pytest.raises(SystemExit, match=f"win_amd64.whl, but it holds {len(versions)}"):
        WINDOWS.wheel_in(tmp_path)


def test_the_debian_packages_that_are_missing_are_named(monkeypatch, tmp_path):
    signs = {"here": sys.executable, "program": "no-such-program", "file": str(tmp_path / "none")}
    monkeypatch.setattr(hosts, "PACKAGES", signs)
    assert hosts.missing_packages() == ["program", "file"]


@pytest.mark.parametrize(
    ("target", "flags", "level"),
    [
        (WINDOWS, "fma avx2 avx512f avx512vl avx512dq avx512bw", "avx512"),
        (LINUX, "fma avx2 avx512f", "avx2"),
        (LINUX, "sse2 avx", "baseline"),
        (LINUX_ARM, "fma avx2", "baseline"),
    ],
)
def test_the_level_to_expect_follows_the_kernel(target, flags, level):
    assert hosts.expected_level(target, f"flags\t: {flags}\n") == level
