from slep._ext.certified.iterate import Iterate

class Model:
    def __init__(self, at: Iterate) -> None: ...
