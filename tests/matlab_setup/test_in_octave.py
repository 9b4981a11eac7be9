"""slep_setup with nothing mocked: a real environment, pip, gateway and self-test."""

import sys
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement
from packaging.tags import sys_tags

import slep

ROOT = Path(__file__).parents[2]


def write_wheel(folder, name, version, tag, metadata, files):
    stem = f"{name.replace('-', '_')}-{version}"
    with ZipFile(wheel := folder / f"{stem}-{tag}.whl", "w") as archive:
        for place, content in files.items():
            archive.writestr(place, content)
        archive.writestr(f"{stem}.dist-info/METADATA", metadata)
        archive.writestr(f"{stem}.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
        archive.writestr(f"{stem}.dist-info/RECORD", "")
    return wheel


@pytest.fixture
def wheel(tmp_path):
    """The compiled tree, with the requirements of the installed slep."""
    places = {"slep": "slep", "matlab_compat": "slep/matlab_compat"}
    places["reference_data"] = "slep/reference_data"
    files = {
        f"{place}/{file.relative_to(ROOT / source)}": file.read_bytes()
        for source, place in places.items()
        for file in (ROOT / source).rglob("*.*")
        if file.suffix != ".pyc"
    }
    installed = distribution("slep")
    metadata = installed.read_text("METADATA") or installed.read_text("PKG-INFO")
    tag = next(tag for tag in sys_tags() if tag.abi == "abi3")
    return write_wheel(tmp_path, "slep", slep.__version__, tag, metadata, files)


@pytest.fixture
def offline(tmp_path):
    """pip's variables for a folder of tiny wheels. Each links to one package of this Python."""
    folder = tmp_path / "packages"
    names = ["numpy", "scipy", "joblib", "threadpoolctl", "tqdm", "scikit-learn"]
    for name in names:
        package = distribution(name)
        needs = [need for need in map(Requirement, package.requires or []) if not need.marker]
        names += [need.name for need in needs if need.name not in names]
        (folder / name).mkdir(parents=True)
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not top.endswith(".dist-info"):
                (folder / name / top).symlink_to(package.locate_file(top))
        link = {f"{name}.pth": str(folder / name)}
        metadata = package.read_text("METADATA")
        write_wheel(folder, name, package.version, "py3-none-any", metadata, link)
    return {
        "PIP_CONFIG_FILE": "/dev/null",
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(folder),
        "PIP_COMPILE": "0",
    }


def test_from_the_archive_to_a_fit_and_back(session, unzipped, wheel, offline, home, tmp_path):
    archive = unzipped(tmp_path / "my downloads #1 é%20", [wheel])
    own_lines = "% mine\nmine = 1;\n"
    (home / ".octaverc").write_text(own_lines)
    setup = f"slep_setup('Python', '{sys.executable}');"

    said = session(f"{setup} disp('again'); slep_setup", archive, typed="y\n", **offline)
    first, second = said.split("again")
    assert "May it download NumPy" in first
    assert "cases passed" in first
    assert "up to date" in second
    assert "slep is ready" in second

    moved = archive.rename(tmp_path / "moved")
    fit = """
        A = randn(30, 8); y = A(:, 1); opts = struct('rFlag', 1);
        assert(find(LeastR(A, y, 0.9, opts)), 1);
        assert(size(kFoldCV(3, A, y, [0.1, 0.5], [], opts, 'LeastR')), [2, 1]);
        assert(size(leave1OutCV(A, y, [0.1, 0.5], [], opts, 'LeastR')), [2, 1]);
        assert(size(slep_predict(slep_cv(A, y, 'CV', 3), A)), [30, 1]);
        disp(which('LeastR')); mexC"""
    assert session(fit, tmp_path).count(str(home / ".local/share/slep-Octave")) == 2

    upgrade = "mexC; try, slep_setup; catch failure, disp(failure.message); end"
    with ZipFile(moved / "wheels" / wheel.name, "a") as newer:
        newer.comment = b"newer"
    assert "Restart Octave" in session(upgrade, moved)

    session("slep_setup undo; assert(isempty(strfind(path(), 'slep-Octave')))", moved)
    assert not list(home.rglob("*slep*"))
    assert (home / ".octaverc").read_text() == own_lines
