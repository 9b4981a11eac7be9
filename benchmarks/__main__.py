"""Run the benchmarks, check every answer, and print each ratio as a row of a Markdown table."""

import argparse
import pkgutil
import re
from importlib import import_module
from statistics import geometric_mean

from benchmarks import suites
from benchmarks.harness import Settings


def run_suite(name: str, pattern: str, settings: Settings) -> None:
    suite = import_module(f"benchmarks.suites.{name}")
    print(f"\n{name}: {suite.__doc__.splitlines()[0]}\n")
    print("| Workload | Baseline | Its cost | Ours | Ratio | Target | Note |")
    print("|---" * 7 + "|")
    ratios = []
    for workload, measure in suite.workloads(settings):
        if re.search(pattern, workload):
            comparison = measure()
            ratios.append(comparison.ratio)
            print(f"| {workload} | {' | '.join(comparison.cells())} |", flush=True)
    if len(ratios) > 1:
        print(f"\nGeometric mean {geometric_mean(ratios):.3g}, least {min(ratios):.3g}")


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(names)}")
    parser.add_argument("-k", default="", metavar="REGEX", help="only the workloads that match")
    parser.add_argument("--seed", type=int, default=Settings.seed)
    parser.add_argument("--rows", type=float, default=1, help="a factor on the number of rows")
    parser.add_argument("--columns", type=float, default=1, help="a factor on the columns")
    parser.add_argument("--correlation", type=float, default=Settings.correlation)
    parser.add_argument("--repeats", type=int, default=Settings.repeats)
    given = parser.parse_args()
    if unknown := set(given.suites) - set(names):
        parser.error(f"no suite {', '.join(unknown)}; choose from {', '.join(names)}")
    settings = Settings(given.seed, given.rows, given.columns, given.correlation, given.repeats)
    for name in given.suites or names:
        run_suite(name, given.k, settings)


if __name__ == "__main__":
    main()
