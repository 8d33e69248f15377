"""Confidence intervals. `level` is a share, such as 0.95."""

import numpy as np
from scipy import special

from netbenefit.arrays import Floats
from netbenefit.stats.sums import ratio


def normal_quantile(level: float) -> float:
    return float(special.ndtri((1 + level) / 2))


def percentiles(draws: Floats, level: float) -> tuple[Floats, Floats]:
    """Over the last axis, of the draws that are not NaN."""
    ordered = np.sort(draws, axis=-1)
    last = np.maximum((~np.isnan(ordered)).sum(axis=-1, keepdims=True) - 1, 0)
    place = last * np.array([1 - level, 1 + level]) / 2
    below = np.take_along_axis(ordered, np.floor(place).astype(int), axis=-1)
    above = np.take_along_axis(ordered, np.ceil(place).astype(int), axis=-1)
    limits = below + (place - np.floor(place)) * (above - below)
    return limits[..., 0], limits[..., 1]


def variance_of(draws: Floats) -> Floats:
    """Over the last axis, of the draws that are not NaN."""
    valid = (~np.isnan(draws)).sum(axis=-1).astype(float)
    deviations = draws - ratio(np.nansum(draws, axis=-1), valid)[..., None]
    return ratio(np.nansum(deviations**2, axis=-1), np.maximum(valid - 1, 0))


def wilson(share: Floats, total: Floats, level: float) -> tuple[Floats, Floats]:
    shrink = ratio(normal_quantile(level) ** 2, total)
    centre = (share + shrink / 2) / (1 + shrink)
    half = np.sqrt(np.maximum(shrink * share * (1 - share) + shrink**2 / 4, 0)) / (1 + shrink)
    return np.clip(centre - half, 0, share), np.clip(centre + half, share, 1)


def rubin(estimates: Floats, variances: Floats) -> tuple[Floats, Floats, Floats]:
    """Pool over the first axis: the estimate, its total variance and degrees of freedom.

    One imputation gives its own estimate and variance, with infinite degrees of freedom.
    """
    count, within = len(estimates), variances.mean(axis=0)
    if count == 1:
        return estimates[0], within, np.full_like(within, np.inf)
    between = (1 + 1 / count) * estimates.var(axis=0, ddof=1)
    freedom = (count - 1) * (1 + within / np.maximum(between, 1e-30)) ** 2
    return estimates.mean(axis=0), within + between, freedom


def wald(
    estimate: Floats, variance: Floats, freedom: Floats, level: float
) -> tuple[Floats, Floats]:
    student = special.stdtrit(np.minimum(freedom, 1e9), (1 + level) / 2)
    half = np.where(freedom > 1e9, normal_quantile(level), student) * np.sqrt(variance)
    return estimate - half, estimate + half


def dirichlet_draws(counts: Floats, seed: int, draws: int) -> Floats:
    """Shares from Dirichlet(counts + ½): cells by draws. Equal counts give equal draws."""
    random = np.random.default_rng([seed, *map(round, counts)])
    return random.dirichlet(counts + 0.5, draws).T
