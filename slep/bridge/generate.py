"""Write the .m file of every toolbox function: ``python -m slep.bridge.generate``."""

from slep._core.names import TOOLBOX
from slep.bridge import shortcuts
from slep.bridge.folders import MATLAB_COMPAT
from slep.bridge.functions import described
from slep.toolbox.description import Function

MARK = "% Generated from the Python function by: python -m slep.bridge.generate"

# partialDCT.m is a class, and has its own source.
NAMES = [name for name in TOOLBOX if name != "partialDCT"]

_BODIES = {
    "sll_opts": "opts = with_blanks_from(opts, {call});",
    "invCov": """\
if nargout == 0
    warning('slep:invCov', 'invCov cannot write into its arguments; use [Theta, W] = invCov(...)');
end
{outputs} = {call};""",
}


def source(function: Function) -> str:
    outputs = ", ".join(function.outputs)
    outputs = f"[{outputs}]" if len(function.outputs) > 1 else outputs
    signature = f"{outputs} = {function.name}({', '.join(function.inputs)})"
    summary, _, details = function.help.partition("\n")
    help_lines = [f"{function.name}  {summary}", "", signature, *details.splitlines()]
    body = _BODIES.get(function.name, "{outputs} = {call};")
    lines = [
        f"function {signature}",
        *(f"% {line}".rstrip() for line in help_lines),
        "",
        MARK,
        *_argument_checks(function),
        body.format(outputs=outputs, call=_call(function)),
        "end",
    ]
    return "\n".join(lines) + "\n"


def _call(function: Function) -> str:
    # A 0 for an unread argument keeps whatever scripts pass there, often [], off the slow way.
    inputs = ["0" if name in function.unread else name for name in function.inputs]
    is_self_contained = function.name in shortcuts.NAMES and "FileName" not in inputs
    host = "0" if is_self_contained else "host_state()"
    request = ", ".join(["'direct'", f"'{function.name}'", "nargout", host, *inputs])
    return f"transport({{{request}}})"


def _argument_checks(function: Function) -> list[str]:
    required = function.inputs[: function.required]
    actions = {len(required): f"too_few('{function.name}', '{', '.join(required)}')"}
    for position in range(len(required), len(function.inputs)):
        actions[position + 1] = f"{function.inputs[position]} = []"
    return [
        f"if nargin < {count}\n    {action};\nend" for count, action in actions.items() if count
    ]


def sources() -> dict[str, str]:
    return {f"{name}.m": source(described(name)) for name in NAMES}


def on_disk() -> dict[str, str]:
    texts = {path.name: path.read_text("utf-8") for path in MATLAB_COMPAT.glob("*.m")}
    return {name: text for name, text in texts.items() if MARK in text}


def main() -> None:
    fresh = sources()
    for name in on_disk().keys() - fresh.keys():
        (MATLAB_COMPAT / name).unlink()
    for name, text in fresh.items():
        (MATLAB_COMPAT / name).write_text(text, "utf-8", newline="\n")


if __name__ == "__main__":
    main()
