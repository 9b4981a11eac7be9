from slep._ext.working_set.iterate import Iterate

class Model:
    def __init__(self, at: Iterate) -> None: ...
