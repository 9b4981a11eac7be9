"""The fixtures that run Octave. conftest.py offers them to every test."""

import os
import shutil
import subprocess
import sys

import pytest

OCTAVE = ["octave-cli", "--quiet", "--norc", "--no-history", "--eval"]


@pytest.fixture(scope="session")
def octave_setup(tmp_path_factory):
    """What ``python -m slep octave`` prints, with a cache whose name needs quoting."""
    if not (shutil.which("octave-cli") and shutil.which("mkoctfile")):
        give_up = pytest.fail if os.environ.get("SLEP_REQUIRE_OCTAVE") else pytest.skip
        give_up("needs Octave and its development files: apt install octave octave-dev")
    cache = tmp_path_factory.mktemp("octave") / "a user's $cache"
    return subprocess.check_output(
        [sys.executable, "-m", "slep", "octave"],
        env=os.environ | {"XDG_CACHE_HOME": str(cache)},
        text=True,
    )


@pytest.fixture
def octave(octave_setup, tmp_path):
    """Run statements in a new Octave, in tmp_path, and give what they print."""
    (tmp_path / "assert_fails.m").write_text("""
        function assert_fails(call, identifier, words)
        try
            call();
        catch failure
            assert(failure.identifier, identifier);
            assert(~isempty(strfind(failure.message, words)), failure.message);
            return
        end
        error('%s did not fail', func2str(call));
        end""")

    def run(statements, setup=octave_setup):
        done = subprocess.run(
            [*OCTAVE, f"{setup}\nrandn('seed', 0);\n{statements}"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
