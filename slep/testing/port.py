"""Compare the toolbox calls of a block of Python with those that a MATLAB script made.

The calls are seen through Python's profile hook. So it does not matter how a function was imported,
and calls outside the block cost nothing more.
"""

import inspect
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from types import FrameType

from slep._core.drafts import FilePath
from slep._core.names import ROLES, Role
from slep._ext.core.arguments import nonnegative
from slep.files.variables import Value
from slep.testing.arguments import differences
from slep.testing.calls import FUNCTIONS, OPTIONS, Call, described
from slep.testing.cases import Case, read_cases
from slep.testing.comparison import USUAL_TOL
from slep.testing.ties import Run, following
from slep.testing.verdicts import judged
from slep.toolbox.engine.options import fields_of

# What sll_opts returns is seen in the next call, and SLEP 4.1 has no routines to record.
_IGNORED = {"sll_opts", *(name for name, role in ROLES.items() if role is Role.ROUTINE)}


@contextmanager
def assert_same_calls(path: FilePath, tol: float = USUAL_TOL, limit: int = 100) -> Iterator[None]:
    """Assert that a `with` block makes the same toolbox calls as a recorded MATLAB script.

    Use it to check a script that you have ported to Python. The k-th call of each function is
    compared with the k-th recorded one as it is made. The first call that differs raises an
    AssertionError, and so does an extra or a missing call. Only this thread's outermost calls are
    checked, and only the arguments that have an effect.

    A call whose arguments agree breaks any ties in its line search as the recorded one did (see
    `verify`). So its results, and later calls that use them, can be compared with MATLAB's.

    Args:
        path: A recording that slep_record made.
        tol: The largest difference allowed in an argument, as a fraction of the largest entry in
            its column (default 1e-6). Whole numbers must be equal.
        limit: The limit that slep_record was given (default 100). If a function has that many
            recorded calls, further calls are allowed and not checked.
    """
    __tracebackhide__ = True
    watch = _Watch(read_cases(path), nonnegative(tol, "tol"), limit)
    if sys.getprofile() is not None:
        raise RuntimeError("assert_same_calls cannot run under a profiler, or inside itself")
    sys.setprofile(watch.hear)
    try:
        try:
            yield
        finally:
            sys.setprofile(None)
            watch.ties.close()
    except Exception:
        watch.raise_any_failure()  # which tells more than slep's refusal of the same arguments
        raise
    watch.note_missing_call()
    watch.raise_any_failure()


class _Watch:
    def __init__(self, cases: list[Case], tol: float, limit: int) -> None:
        self.tol, self.limit = tol, limit
        self.cases = [case for case in cases if case.fn not in _IGNORED]
        self.by_function: defaultdict[str, list[Case]] = defaultdict(list)
        for case in self.cases:
            self.by_function[case.fn].append(case)
        self.codes = {id(described(name).run.__code__) for name in FUNCTIONS}
        self.made: Counter[str] = Counter()
        self.failure: AssertionError | None = None  # of the latest call
        self.has_failed = False  # whether it was raised
        self.suspect = ""  # the first call whose result may not be MATLAB's

        # The latest call.
        self.frame: FrameType | None = None  # while it runs
        self.call: Call | None = None  # the recorded one, if it agrees
        self.runs: Sequence[Run] = ()
        self.ties = ExitStack()

    def hear(self, frame: FrameType, event: str, result: Value) -> None:
        __tracebackhide__ = True
        if self.frame is None:
            if event == "call" and id(frame.f_code) in self.codes:
                self.frame, self.call = frame, None
                if frame.f_code.co_name not in _IGNORED:
                    self.begin(frame.f_code.co_name, frame)
        elif frame is self.frame and event == "return":
            self.frame = None
            self.ties.close()
            # There is no result after an error, and slep_record stores no such call either.
            if result is not None and frame.f_code.co_name not in _IGNORED:
                self.end(frame.f_code.co_name, result)

    def begin(self, name: str, frame: FrameType) -> None:
        done, recorded, caller = self.made[name], self.by_function[name], frame.f_back or frame
        title = f"call {done + 1} of {name} ({caller.f_code.co_filename}:{caller.f_lineno})"
        self.failure = None
        if done < len(recorded):
            call = Call(recorded[done])
            if lines := _differences(call, frame, self.tol):
                self.note(f"{title} has other arguments than {call.case}", *lines)
            else:
                self.call, self.runs = call, self.ties.enter_context(following(call))
        elif len(recorded) < self.limit:
            hint = [f"if slep_record had that limit, pass limit={len(recorded)}"] if done else []
            self.note(f"{title} is not in the recording, which has {len(recorded)}", *hint)
        elif not self.suspect:
            self.suspect = f"{title} is past the limit, so its ties were not settled as recorded"

    def end(self, name: str, result: Value) -> None:
        __tracebackhide__ = True
        self.raise_any_failure()  # Python then drops the hook, so a failure that is caught stays
        self.made[name] += 1
        if self.call and not self.suspect:
            verdict = judged(self.call, result, self.runs, self.tol)
            self.suspect = "" if verdict.passed else str(verdict).replace("\n", "\n  ")

    def note_missing_call(self) -> None:
        left = self.made.copy()
        for case in self.cases:
            left[case.fn] -= 1
            if left[case.fn] < 0:
                made, recorded = self.made[case.fn], len(self.by_function[case.fn])
                self.note(f"{case} was not made: the block made {made} of {recorded} such calls")
                return
        if not self.has_failed:
            self.failure = None  # that call was rejected, as it may have been in MATLAB

    def note(self, *lines: str) -> None:
        earlier = [f"an earlier result may be the cause: {self.suspect}"] if self.suspect else []
        self.failure = self.failure or AssertionError("\n  ".join([*lines, *earlier]))

    def raise_any_failure(self) -> None:
        __tracebackhide__ = True
        if self.failure:
            self.has_failed = True
            raise self.failure


def _differences(call: Call, frame: FrameType, tol: float) -> list[str]:
    names, _, keywords, values = inspect.getargvalues(frame)
    given = {name: values[local] for name, local in zip(call.function.inputs, names, strict=False)}
    for key in given.keys() & OPTIONS:
        given[key] = fields_of(given[key]) | (values[keywords] if keywords else {})
    return list(differences(call, given, tol))
