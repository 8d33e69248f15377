"""One job's part of the bootstrap. The Snakefile reads it, so it imports no NumPy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Share:
    """The replicates that one job draws, and what to ask a cluster for."""

    start: int
    stop: int
    memory_mb: int
    minutes: int
