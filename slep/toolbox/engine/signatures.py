"""What a function's annotations tell MATLAB, beyond the names of its arguments.

Several outputs are the fields of a named tuple. A sole one is ``Annotated[Array, "x"]``.
"""

from typing import Annotated, ClassVar, Protocol, TypeAlias, runtime_checkable

# An argument that steers SLEP's iteration and has no effect here. The .m files do not send it.
Unread: TypeAlias = Annotated[object, "unread"]


@runtime_checkable
class NamedFields(Protocol):
    """A named tuple."""

    _fields: ClassVar[tuple[str, ...]]

    def _asdict(self) -> dict[str, object]: ...


@runtime_checkable
class FurtherOutputs(Protocol):
    """A result whose attributes `on_request` are outputs in MATLAB, after those of its tuple."""

    on_request: ClassVar[tuple[str, ...]]
