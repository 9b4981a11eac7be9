from slep._ext.designs.matrix import Matrix

class Stacked(Matrix):
    def __init__(self, blocks: list[Matrix]) -> None: ...
