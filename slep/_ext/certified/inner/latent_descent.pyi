from slep._ext.certified.inner.block_descent import BlockDescent
from slep._ext.certified.iterate import Iterate
from slep._ext.penalties.latent import Latent

class LatentDescent(BlockDescent):
    def __init__(self, state: Iterate, latent: Latent, nonnegative: bool) -> None: ...
