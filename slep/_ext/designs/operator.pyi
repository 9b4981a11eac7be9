from slep._ext.designs.matrix import Matrix

class Operator(Matrix):
    def __init__(self, operator: object) -> None: ...
