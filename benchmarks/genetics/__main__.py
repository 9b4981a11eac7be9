"""Repeat the simulation studies of docs/genetics-results.md. It fails if a claim does not hold."""

import argparse
import sys

from benchmarks.genetics import experiments


def report(experiment, seed):
    table, claims = experiment(seed)
    heads = list(next(iter(table.values())))
    print(f"\n{experiment.__name__}: {experiment.__doc__}\n")
    print(f"| | {' | '.join(heads)} |\n{'|---' * (len(heads) + 1)}|")
    for row, cells in table.items():
        figures = (f"{cell:.3g}" if cell < 1000 else f"{cell:.0f}" for cell in cells.values())
        print(f"| {row} | {' | '.join(figures)} |")
    print()
    for claim, holds in claims.items():
        print(f"{'holds' if holds else 'FAILS'}: {claim}", flush=True)
    return all(claims.values())


def main():
    known = {experiment.__name__: experiment for experiment in experiments.ALL}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.genetics", description=__doc__)
    parser.add_argument("studies", nargs="*", metavar="STUDY", help=f"of {', '.join(known)}")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if unknown := set(given.studies) - set(known):
        parser.error(f"no study {', '.join(unknown)}; choose from {', '.join(known)}")
    outcomes = [report(known[name], given.seed) for name in given.studies or known]
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main()
