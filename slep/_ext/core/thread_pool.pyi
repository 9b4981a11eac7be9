class Crew:
    threads: int
    hired: int
    def __init__(self, threads: int = 0) -> None: ...
