class ThreadPool:
    threads: int
    started: int
    def __init__(self, threads: int = 0) -> None: ...
