from slep._ext.designs.design import Design

class GradientBound:
    kept: int
    passes: int
    coarse_passes: int
    def __init__(
        self, design: Design, peaks: bool = False, capacity: int = 8, owns_box: bool = True
    ) -> None: ...
