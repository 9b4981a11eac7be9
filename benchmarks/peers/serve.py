"""Run a script for each line of arguments that comes in, so that its imports are paid for once."""

import runpy
import sys

for line in sys.stdin:
    sys.argv = line.rstrip("\n").split("\t")
    runpy.run_path(sys.argv[0])
    print("done", flush=True)
