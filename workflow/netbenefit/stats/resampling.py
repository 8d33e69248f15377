"""Bootstrap draws, as the number of times that each unit is drawn."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from netbenefit.arrays import Weights
from netbenefit.stats.sums import compiled


def draw(strata: Sequence[int], seed: int, replicates: range) -> Weights:
    """Units by replicates, for units numbered stratum by stratum.

    Each stratum keeps its size. Replicate r depends only on the seed, r and those sizes.
    """
    counts = np.zeros((len(replicates), sum(strata)), dtype=np.uint8)
    for row, replicate in enumerate(replicates):
        random, start = np.random.default_rng([seed, replicate]), 0
        for size in strata:
            _tally(random.integers(size, size=size, dtype=np.uint32), counts[row, start:])
            start += size
    return _transposed(counts)


def as_observed(units: int) -> Weights:
    """The weights that give the point estimate."""
    return np.ones((units, 1), dtype=np.uint8)


@compiled
def _tally(picks: NDArray[np.uint32], counts: NDArray[np.uint8]) -> None:
    for pick in picks:
        counts[pick] += 1


@compiled
def _transposed(counts: Weights) -> Weights:
    # In tiles, as a plain transpose of millions of columns misses the cache on every element.
    replicates, units = counts.shape
    weights = np.empty((units, replicates), dtype=np.uint8)
    for start in range(0, units, 256):
        stop = min(start + 256, units)
        for replicate in range(replicates):
            source, into = counts[replicate, start:stop], weights[start:stop]
            for unit in range(len(source)):
                into[unit, replicate] = source[unit]
    return weights
