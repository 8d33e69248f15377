"""One module for each rule that builds something. Each has a function `run(task)`."""

from dataclasses import dataclass
from pathlib import Path

from netbenefit.pipeline.builds import Builds


@dataclass(frozen=True)
class Task:
    builds: Builds
    build: Path
    """The name that the finished folder will have."""
    folder: Path
    """Where to write."""
    threads: int
