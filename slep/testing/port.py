"""Hold the toolbox calls of a block of Python against those that a MATLAB script made.

The calls are seen through Python's profile hook. So it does not matter how a function was
imported, and calls outside the block cost nothing more.
"""

import inspect
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from types import FrameType

from slep._ext.core.arguments import nonnegative
from slep.files.formats import FilePath
from slep.files.variables import Value
from slep.testing.arguments import differences
from slep.testing.calls import FUNCTIONS, OPTIONS, Call, described
from slep.testing.cases import Case, read_cases
from slep.testing.comparison import USUAL_TOL
from slep.testing.ties import Run, following
from slep.testing.verdicts import judged
from slep.toolbox.description import Function
from slep.toolbox.engine.options import fields_of

# A port need not call it, and what it returns is seen in the next call.
_IGNORED = "sll_opts"


@contextmanager
def assert_same_calls(path: FilePath, tol: float = USUAL_TOL, limit: int = 100) -> Iterator[None]:
    """Assert that the block makes the toolbox calls of a recording, with the same arguments.

    The k-th call of each function is held against the k-th recorded one, as it is made. The first
    that differs raises an AssertionError, and so does a call too many or too few. Only this
    thread's outermost calls count, and only arguments that have an effect.

    A call whose arguments agree settles its ties as the recorded one did. So later calls that
    start from its result, and the block's own results, can be compared with MATLAB's.

    Args:
        path: A recording that slep_record made.
        tol: The largest difference allowed in an argument, as a share of the largest entry in
            its column. Whole numbers must be equal.
        limit: The one that slep_record was given. A function with so many recorded calls may make
            more, which are not checked.
    """
    __tracebackhide__ = True
    watch = _Watch(read_cases(path), nonnegative(tol, "tol"), limit)
    if sys.getprofile() is not None:
        raise RuntimeError("assert_same_calls cannot run under a profiler, or inside itself")
    sys.setprofile(watch.hear)
    try:
        yield
    except Exception as error:
        if watch.failure is None or error is watch.failure:
            raise
    finally:
        sys.setprofile(None)
        watch.ties.close()
    if watch.failure:  # the block has caught it
        raise watch.failure
    watch.check_that_none_is_missing()


class _Watch:
    def __init__(self, cases: list[Case], tol: float, limit: int) -> None:
        self.tol, self.limit = tol, limit
        self.cases = [case for case in cases if case.fn != _IGNORED]
        self.by_function: defaultdict[str, list[Case]] = defaultdict(list)
        for case in self.cases:
            self.by_function[case.fn].append(case)
        self.functions = {id(described(name).run.__code__): described(name) for name in FUNCTIONS}
        self.made: Counter[str] = Counter()
        self.failure: AssertionError | None = None
        self.suspect = ""  # the first earlier call whose result may not be MATLAB's

        # The call that is running.
        self.frame: FrameType | None = None
        self.call: Call | None = None
        self.runs: Sequence[Run] = ()
        self.ties = ExitStack()

    def hear(self, frame: FrameType, event: str, result: Value) -> None:
        __tracebackhide__ = True
        if self.frame is None:
            function = self.functions.get(id(frame.f_code)) if event == "call" else None
            if function and function.name != _IGNORED:
                self.frame = frame
                self.begin(function, frame)
        elif frame is self.frame and event == "return":
            self.end(result)

    def begin(self, function: Function, frame: FrameType) -> None:
        __tracebackhide__ = True
        name, recorded = function.name, self.by_function[function.name]
        self.made[name] += 1
        caller = frame.f_back or frame
        title = f"call {self.made[name]} of {name} ({caller.f_code.co_filename}:{caller.f_lineno})"
        if self.made[name] <= len(recorded):
            self.call = Call(recorded[self.made[name] - 1])
            if lines := _differences(self.call, frame, self.tol):
                self.fail(f"{title} has other arguments than {self.call.case}", *lines)
            self.runs = self.ties.enter_context(following(self.call))
        elif len(recorded) >= self.limit:
            self.suspect = (
                self.suspect or f"{title} is past the recording's limit, and may have met a tie"
            )
        else:
            hint = f"if slep_record was given that limit, pass limit={len(recorded)}"
            lines = [hint] if recorded else []
            self.fail(f"{title} is not in the recording, which has {len(recorded)}", *lines)

    def end(self, result: Value) -> None:
        """The result is None if the call raised an error."""
        self.ties.close()
        if self.call and result is not None and not self.suspect:
            verdict = judged(self.call, result, self.runs, max(self.tol, self.call.usual_tol))
            self.suspect = "" if verdict.passed else str(verdict).replace("\n", "\n  ")
        self.frame = self.call = None

    def fail(self, *lines: str) -> None:
        __tracebackhide__ = True
        earlier = [f"an earlier result may be the cause: {self.suspect}"] if self.suspect else []
        self.failure = AssertionError("\n  ".join([*lines, *earlier]))
        raise self.failure

    def check_that_none_is_missing(self) -> None:
        __tracebackhide__ = True
        left = self.made.copy()
        for case in self.cases:
            left[case.fn] -= 1
            if left[case.fn] < 0:
                made, recorded = self.made[case.fn], len(self.by_function[case.fn])
                self.fail(f"{case} was not made: calls of {case.fn} are {made}, not {recorded}")


def _differences(call: Call, frame: FrameType, tol: float) -> list[str]:
    names, _, keywords, values = inspect.getargvalues(frame)
    given = {name: values[local] for name, local in zip(call.function.inputs, names, strict=False)}
    for key in given.keys() & OPTIONS:
        given[key] = fields_of(given[key]) | (values[keywords] if keywords else {})
    return list(differences(call, given, tol))
