from slep._core.types import Array
from slep._ext.designs.design import Design
from slep._ext.designs.sweep import Sweep
from slep._ext.screening.gradient_bound import GradientBound

class LiveSet:
    design: Design
    bound: GradientBound | None
    sweep: Sweep | None
    def __init__(self, design: Design) -> None: ...
    def remember(self, r: Array, gradient: Array) -> None: ...
    def foresee(self, gradient: Array) -> None: ...
