"""Ctrl-C ends the command, whatever its threads are doing."""

import subprocess
import sys

SCRIPT = """
import sys, threading, slep.cli

def interrupted(words):
    threading.Thread(target=threading.Event().wait).start()
    print("begun")
    raise KeyboardInterrupt

slep.cli._run = interrupted
sys.exit(slep.cli.main())
"""


def test_ctrl_c_waits_for_no_thread_and_keeps_the_output():
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=60, check=False
    )
    assert (done.returncode, done.stdout, done.stderr) == (130, "begun\n", "")
