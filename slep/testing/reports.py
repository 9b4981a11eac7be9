"""The verdicts on many calls as text: a line per function, and each difference in full."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slep._core.drafts import FilePath
from slep.testing.cases import read_cases
from slep.testing.verdicts import Outcome, Verdict, verify


class Report(NamedTuple):
    """The result of `verify_file`, as a named tuple.

    Attributes:
        text: The report, as `slep verify` prints it.
        failures: One message per call that is different.
    """

    text: str
    failures: list[str]


def verify_file(path: FilePath) -> Report:
    """Run `verify` on every call in a recording, as slep_replay('calls.mat') does in MATLAB.

    Args:
        path: A .mat file that slep_record wrote.

    Returns:
        A `Report`.

    Raises:
        ValueError, OSError: If the file is damaged, is not a recording, or holds no call.
    """
    verdicts = [verify(case) for case in read_cases(path)]
    return Report(report(verdicts), [str(verdict) for verdict in verdicts if not verdict.passed])


def summary(verdicts: Sequence[Verdict]) -> str:
    counts = Counter(verdict.outcome for verdict in verdicts)
    parts = ", ".join(f"{counts[outcome]:,} {outcome.value}" for outcome in Outcome)
    return f"{len(verdicts):,} {'call' if len(verdicts) == 1 else 'calls'}: {parts}"


def report(verdicts: Sequence[Verdict], most: int = 10) -> str:
    """At most `most` differences are explained. The first of each function and cause goes first."""
    failed = [verdict for verdict in verdicts if not verdict.passed]
    seen: Counter[object] = Counter()

    def repeats(verdict: Verdict) -> int:
        seen[verdict.fn, verdict.cause] += 1
        return seen[verdict.fn, verdict.cause]

    shown = sorted(failed, key=repeats)[:most]
    parts = list(map(str, shown))
    if len(failed) > len(shown):
        parts.append(f"Different calls that are not shown: {len(failed) - len(shown):,}")
    return "\n\n".join([*parts, "\n".join([*_table(verdicts), summary(verdicts)])])


def _table(verdicts: Sequence[Verdict]) -> Iterator[str]:
    """Only of the functions with a call that is not simply the same."""
    counts = Counter((verdict.fn, verdict.outcome) for verdict in verdicts)
    names = sorted({fn for fn, outcome in counts if outcome is not Outcome.SAME})
    if not names:
        return
    labels = [name if name.isprintable() else repr(name) for name in names]
    width = max(map(len, labels))
    yield "  ".join([" " * width, *(f"{outcome.value:>7}" for outcome in Outcome)])
    for name, label in zip(names, labels, strict=True):
        cells = (f"{counts[name, outcome]:{max(len(outcome.value), 7)},}" for outcome in Outcome)
        yield "  ".join([f"{label:{width}}", *cells])
    yield ""
