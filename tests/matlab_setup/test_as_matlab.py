"""MATLAB's branches of slep_setup, run in Octave with the mocks of mocks/."""

import hashlib
import shlex
import shutil
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

MOCKS = Path(__file__).with_name("mocks")
YES = "slep_setup('Yes', true)"
FAKE_PYTHON = f"""#!/bin/sh
exec {shlex.join([sys.executable, "-S", str(MOCKS / "python.py")])} "$0" "$@"
"""
FAKE_UV = """#!/bin/sh
test "$1 $2" = "python install" && test -z "$MOCK_NO_GITHUB" || { echo no route; exit 2; }
mkdir -p "$UV_PYTHON_INSTALL_DIR/$3/bin"
cp "$HOME/spare" "$UV_PYTHON_INSTALL_DIR/$3/bin/python3"
"""


class Computer:
    """One user's computer. Each call is a new session of MATLAB, which first runs startup.m."""

    def __init__(self, session, archive, home, programs):
        self.session, self.archive, self.home, self.programs = session, archive, home, programs
        self.startup = home / "MATLAB" / "startup.m"
        self.startup.parent.mkdir()
        self.pyenv = home / "pyenv.txt"
        self.pyenv.write_text("|InProcess")
        programs.mkdir()
        for tool in ("sha256sum", "unzip", "chmod", "mkdir", "cp"):
            (programs / tool).symlink_to(shutil.which(tool))
        self.add(home / "spare")
        self.variables = {
            "PATH": str(programs),
            "MOCKS": str(MOCKS),
            "MOCK_RELEASE": "2024b",
            "MOCK_COMPUTER": "GLNXA64",
            "MOCK_USERPATH": str(self.startup.parent),
            "MOCK_SAVEPATH": "1",
        }

    def add(self, name, text=FAKE_PYTHON):
        (program := self.programs / name).write_text(text)
        program.chmod(0o755)
        return program

    def __call__(self, statements, typed="", **mocks):
        start = """warning('off', 'Octave:shadowed-function'); addpath(getenv('MOCKS'));
            setenv('PATH', getenv('ONLY_PATH'));
            if isfile([userpath(), '/startup.m']), source([userpath(), '/startup.m']); end"""
        caught = "catch failure, printf('FAILED %s: %s', failure.identifier, failure.message); end"
        variables = self.variables | {f"MOCK_{name.upper()}": mocks[name] for name in mocks}
        variables["ONLY_PATH"] = variables["PATH"]  # Octave adds its own folders
        return self.session(
            f"{start}\ntry, {statements};\n{caught}", self.archive, typed, **variables
        )

    def files(self):
        return {file: file.read_bytes() for file in self.home.rglob("*") if file.is_file()}

    def settings(self):
        return self.pyenv.read_text(), self.startup.exists() and self.startup.read_bytes()

    def environments(self):
        return sorted(self.home.rglob("env-*"))

    def installs(self):
        log = self.home / "pip.txt"
        return log.read_text().splitlines() if log.exists() else []

    def get_newer_wheel(self):
        for wheel in self.archive.glob("wheels/*"):
            wheel.write_text("newer")


@pytest.fixture
def bare(session, empty_archive, home, tmp_path):
    archive = shutil.copytree(empty_archive, tmp_path / empty_archive.parent.name)
    return Computer(session, archive, home, tmp_path / "programs")


@pytest.fixture
def matlab(bare):
    bare.add("python3.12")
    return bare


def test_the_set_up_lasts_and_undo_restores_everything(matlab):
    matlab.pyenv.write_text(f"{matlab.add('python3.9')}|OutOfProcess")
    matlab.startup.write_bytes(b"% caf\xe9\r\nformat long\r\n")
    before = matlab.files()

    said = matlab("slep_setup('ExecutionMode', 'InProcess')", typed="y\nYES\n")
    assert "May slep_setup replace it?" in said
    assert "The self-test passed." in said
    (environment,) = matlab.environments()
    assert matlab.pyenv.read_text() == f"{environment}/bin/python|InProcess"
    assert matlab.startup.read_bytes().removeprefix(before[matlab.startup]).isascii()
    assert str(environment) in matlab("disp(which('mexC'))")
    assert str(environment) not in matlab("disp(which('mexC'))", release="2025a")

    (matlab.home / "pip.txt").unlink()
    assert "FAILED" not in matlab("slep_setup('undo'); assert(isempty(which('mexC')))")
    assert matlab.files() == before
    assert "made nothing" in matlab("slep_setup('undo')")


def test_a_second_run_asks_and_installs_nothing(matlab):
    assert matlab(f"{YES}; slep_setup").count("slep is ready") == 2
    settings = matlab.settings()
    assert "slep is ready" in matlab("slep_setup('ExecutionMode', 'OutOfProcess')")
    assert matlab.settings() == (settings[0].replace("|In", "|OutOf"), settings[1])
    assert len(matlab.installs()) == 1


def test_an_upgrade_replaces_the_environment_and_undo_goes_back_to_the_start(matlab):
    matlab(YES)
    (old,) = matlab.environments()
    matlab.get_newer_wheel()
    assert "replace it" not in matlab("slep_setup", typed="y\n")
    (new,) = matlab.environments()
    assert new != old
    assert matlab.startup.read_text().count("addpath") == 1
    assert str(new) in matlab("disp(which('mexC'))")
    matlab("slep_setup('undo')")
    assert matlab.settings() == ("|InProcess", False)


@pytest.mark.parametrize(("fault", "words"), [("offline", "HTTPS_PROXY"), ("broken", "3 cases")])
def test_a_failed_upgrade_leaves_the_earlier_set_up(matlab, fault, words):
    matlab("slep_setup('Yes', true, 'ExecutionMode', 'OutOfProcess')")
    before = matlab.settings(), matlab.environments()
    matlab.get_newer_wheel()
    said = matlab(f"try, {YES}; end, disp(lasterr()); disp(which('mexC'))", **{fault: "1"})
    assert words in said
    assert f"{before[1][0]}/matlab_compat" in said
    assert (matlab.settings(), matlab.environments()) == before


def test_after_a_failure_in_process_each_way_out_works(matlab):
    own = matlab.add("python3.11")
    matlab.pyenv.write_text(f"{own}|InProcess")
    said = matlab(YES, broken="1")
    assert "try slep_setup('ExecutionMode', 'OutOfProcess')" in said
    assert f"restart and run pyenv('Version', '{own}'" in said
    assert "slep is ready" in matlab("slep_setup('Yes', true, 'ExecutionMode', 'OutOfProcess')")
    assert len(matlab.environments()) == 1
    matlab("slep_setup('undo')")
    assert matlab.settings() == (f"{own}|InProcess", False)


def test_an_old_slep_on_the_path_gives_a_warning(matlab):
    assert "recorded cases failed" in matlab(YES, shadowed="1", broken="1")
    said = matlab(YES, shadowed="1")
    assert "Remove the old SLEP folders\nThen run slep_selftest" in said
    assert "slep is ready" in said


@pytest.mark.parametrize(
    ("typed", "words"),
    [("n\n", "Stopped"), ("y\n\n", "Stopped"), ("y\ny\nn\n", "Stopped"), ("", "'Yes', true")],
    ids=["pyenv", "packages", "python", "batch"],
)
def test_nothing_happens_without_a_yes(bare, typed, words):
    bare.pyenv.write_text(f"{bare.add('python3.9')}|InProcess")
    before = bare.files()
    said = bare("slep_setup", typed=typed)
    assert words in said.partition("FAILED slep:setup")[2]
    assert "websave" not in said
    assert bare.files() == before


def test_a_python_loaded_in_process_needs_a_restart(matlab):
    matlab(YES)
    before = matlab.files()
    matlab.get_newer_wheel()
    assert "Restart R2024b" in matlab(f"mexC; {YES}")
    assert "Restart MATLAB" in matlab("mexC; slep_setup('undo')")
    assert matlab.files() == before


def test_a_python_out_of_process_is_ended_with_consent(matlab):
    matlab("slep_setup('Yes', true, 'ExecutionMode', 'OutOfProcess')")
    matlab.get_newer_wheel()
    said = matlab("mexC; slep_setup", typed="y\ny\n")
    assert "end the Python that is running?" in said
    assert "slep is ready" in said


def test_undo_keeps_what_the_user_has_since_changed(matlab):
    folder = matlab.home / "tools"
    folder.mkdir()
    (matlab.home / "link").symlink_to(folder)
    setup = "slep_setup('Yes', true, 'Folder', '~/./link/')"
    matlab(setup)
    assert "up to date" in matlab(setup)
    assert len(list(folder.glob("slep-R2024b/env-*"))) == 1
    (folder / "slep-R2024b" / "notes.txt").write_text("mine")
    matlab.startup.write_text(f"{matlab.startup.read_text()}format long\n")
    matlab.pyenv.write_text("/my/python|InProcess")
    assert "FAILED" not in matlab("slep_setup('undo'); assert(isempty(strfind(path(), '/env-')))")
    assert matlab.settings() == ("/my/python|InProcess", b"format long\n")
    assert [file.name for file in folder.glob("*/*")] == ["notes.txt"]


@pytest.mark.parametrize(
    ("release", "minor"),
    [("2022b", 10), ("2024a", 11), ("2025b", 12), ("2026a", 13), ("2028a", 13)],
)
def test_each_release_gets_the_newest_python_that_it_accepts(bare, release, minor):
    for other in range(9, 15):
        bare.add(f"python3.{other}")
    bare(YES, release=release)
    assert bare.installs()[0].startswith(f"python3.{minor} ")


def test_only_a_release_beyond_the_table_may_be_given_a_newer_python(bare):
    named = f"slep_setup('Yes', true, 'Python', '{bare.add('python3.14')}')"
    assert "it is Python 3.14, and R2024b needs 3.10 to 3.12" in bare(named)
    assert "slep is ready" in bare(named, release="2028a")


@pytest.mark.parametrize(
    ("computer", "machine", "tag"),
    [
        ("GLNXA64", "x86_64", "manylinux2014_x86_64"),
        ("MACI64", "x86_64", "macosx_11_0_x86_64"),
        ("MACA64", "arm64", "macosx_11_0_arm64"),
    ],
)
def test_pip_gets_the_wheel_of_the_platform_by_its_file(matlab, computer, machine, tag):
    matlab(YES, computer=computer, machine=machine)
    (install,) = matlab.installs()
    (wheel,) = matlab.archive.glob(f"wheels/*{tag}.whl")
    assert install.endswith(f"--only-binary=:all: slep[selection,libsvm] @ {wheel.as_uri()}")


def test_on_windows_the_registry_is_read_and_the_store_is_not_opened(bare):
    (store := bare.programs / "WindowsApps").mkdir()
    bare.add("WindowsApps/python.exe", "#!/bin/sh\necho opened the Store")
    bare.variables |= {"PATH": str(store), "LOCALAPPDATA": str(bare.home / "AppData")}
    assert "opened the Store" not in bare("slep_setup", computer="PCWIN64")
    assert "slep is ready" in bare(YES, computer="PCWIN64", registry=str(bare.add("python3.11")))
    assert bare.installs()[0].endswith("win_amd64.whl")
    (environment,) = bare.home.glob("AppData/slep-R2024b/env-*")
    assert bare.pyenv.read_text() == f"{environment}/Scripts/python.exe|InProcess"


def test_programs_do_not_get_the_libraries_of_matlab(matlab):
    libraries = "/opt/MATLAB/sys/os/glnxa64:/opt/MATLAB-not/lib:/opt/MATLAB/bin"
    matlab.variables["LD_LIBRARY_PATH"] = libraries
    assert libraries in matlab(f"{YES}; disp(getenv('LD_LIBRARY_PATH'))")
    assert matlab.installs()[0].split()[1] == "/opt/MATLAB-not/lib"


@pytest.mark.parametrize(
    "startup", ["function startup\nend\n", None], ids=["function", "no folder"]
)
def test_savepath_serves_where_startup_cannot(matlab, startup):
    if startup:
        matlab.startup.write_text(startup)
    else:
        matlab.variables["MOCK_USERPATH"] = ""
    assert "Put this line in your startup.m" in matlab(YES)
    assert "savepath with 1 of slep" in matlab(YES, savepath="0")
    assert "savepath with 0 of slep" in matlab("slep_setup('undo')", savepath="0")
    assert matlab.settings()[1] == (startup.encode() if startup else False)


def test_an_installed_uv_fetches_a_python_once(bare):
    bare.add("uv", FAKE_UV)
    bare.add("python3.11")
    said = bare(YES, machine="arm64", no_github="1")
    assert "it is built for aarch64, and R2024b for x86_64" in said
    assert "no route\nCheck your connection" in said
    assert "cpython-3.12-linux-x86_64-gnu" in bare("slep_setup('Yes', true, 'Python', 'fetch')")
    bare.get_newer_wheel()
    assert "slep is ready" in bare(YES, no_github="1")
    bare("slep_setup('undo')")
    assert not list(bare.home.rglob("*slep*"))


def test_a_fetched_uv_runs_only_with_the_pinned_checksum(bare, tmp_path):
    assert "Could not access server.\nCheck your connection" in bare(YES)
    pins = bare.archive / "private" / "uv_wheel.m"
    said = bare(YES, download=str(pins))
    assert "was not run, since its checksum is not" in said
    release = said.partition("-py3-none-manylinux")[0].rpartition("/")[2]
    checksum = said.partition("checksum is not ")[2][:64]

    with ZipFile(download := tmp_path / "uv.whl", "w") as wheel:
        wheel.writestr(f"{release}.data/scripts/uv", FAKE_UV)
    actual = hashlib.sha256(download.read_bytes()).hexdigest()
    pins.write_text(pins.read_text().replace(checksum, actual))
    assert "slep is ready" in bare(YES, download=str(download))
    assert not list(bare.home.rglob("uv*"))


@pytest.mark.parametrize(
    ("call", "mocks", "words"),
    [
        (YES, {"release": "2022a"}, "needs MATLAB R2022b or later, but this is R2022a"),
        (YES, {"computer": "riscv64-linux-gnu"}, "no wheel for riscv64"),
        (YES, {"release": "", "computer": "x86_64-w64-mingw32"}, "Octave on Windows"),
        (YES, {"no_venv": "1"}, "sudo apt install python3.12-venv"),
        ("slep_setup('Yes')", {}, "pairs of a name and a value"),
        ("slep_setup('Yes', 'no')", {}, "true or false"),
        ("slep_setup('Folder', 3)", {}, "must be text"),
        ("slep_setup('Folder', 'a:b')", {}, "another Folder"),
        ("slep_setup('Yes', true, 'Folder', '~/spare')", {}, "Could not make"),
        ("slep_setup('ExecutionMode', 'out')", {}, "'InProcess' or 'OutOfProcess'"),
        ("slep_setup('Python', 'python3')", {}, "whole path"),
        ("slep_setup('Python', 'README.txt')", {}, "does not run"),
    ],
)
def test_a_failure_says_what_to_do(matlab, call, mocks, words):
    said = matlab(call, **mocks)
    assert "FAILED slep:setup" in said
    assert words in said
    assert matlab.settings() == ("|InProcess", False)


def test_a_missing_wheel_is_named(matlab):
    next(matlab.archive.glob("wheels/*win*")).unlink()
    said = matlab(YES, computer="PCWIN64")
    assert "one wheel for windows on x86_64, but has 0" in said
