"""Random-effects pooling by REML, with Hartung–Knapp and prediction intervals.

Reference: Snell et al. (2018), doi:10.1177/0962280217705678.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from netbenefit.arrays import Floats


@dataclass(frozen=True)
class Pooled:
    estimate: float
    tau_squared: float
    interval: Floats
    prediction: Floats
    """NaN with only two estimates."""


def pool(estimates: Floats, variances: Floats, level: float) -> Pooled:
    """Of two or more independent estimates."""
    count, tau_squared = len(estimates), _between_variance(estimates, variances)
    weights = 1 / (variances + tau_squared)
    mean = np.average(estimates, weights=weights)
    variance = np.average((estimates - mean) ** 2, weights=weights) / (count - 1)
    # Estimates that agree by chance would otherwise give an interval narrower than their errors.
    variance = max(variance, 1 / weights.sum())
    sides = np.array([1 - level, 1 + level]) / 2
    interval = mean + special.stdtrit(count - 1, sides) * np.sqrt(variance)
    reach = special.stdtrit(count - 2, sides) if count > 2 else np.full(2, np.nan)
    return Pooled(
        float(mean), tau_squared, interval, mean + reach * np.sqrt(variance + tau_squared)
    )


def _between_variance(estimates: Floats, variances: Floats) -> float:
    """By ever finer grids, as the restricted likelihood can have two peaks, or one at zero."""
    low, high = 0.0, 2 * float(np.ptp(estimates))
    for _ in range(6):
        taus = np.linspace(low, high, 201)
        weights = 1 / (variances + taus[:, None] ** 2)
        total = weights.sum(axis=1)
        residuals = estimates - (weights @ estimates / total)[:, None]
        deviance = (weights * residuals**2 - np.log(weights)).sum(axis=1) + np.log(total)
        best = int(np.argmin(np.round(deviance, 12)))
        low, high = taus[max(best - 1, 0)], taus[min(best + 1, 200)]
    return float(taus[best] ** 2)
