"""Small regressions by Newton's method, fast enough to refit in every replicate.

Each takes predictors as rows (columns are patients) and an offset, fits an intercept besides, and
returns None where there is no finite solution, as under separation.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from netbenefit.arrays import Floats
from netbenefit.stats.sums import compiled

Objective = Callable[[Floats], tuple[float, Floats, Floats]]
"""From coefficients to the value to maximise, its gradient, and the information matrix."""


@dataclass(frozen=True)
class Fit:
    coefficients: Floats
    """The intercept first."""
    covariance: Floats | None
    """Model-based, where the model gives a valid one."""
    influence: Callable[[], Floats]
    """Coefficients by patients: how far each patient moves each coefficient."""


def maximise(objective: Objective, start: Floats) -> tuple[Floats, Floats] | None:
    """The coefficients at the maximum, and the inverse of the information there."""
    coefficients = start
    with np.errstate(all="ignore"):
        value, gradient, information = objective(coefficients)
        for _ in range(100):
            if not np.isfinite(information).all():
                return None
            spread = np.linalg.eigvalsh(information)
            if not spread[0] > 1e-13 * spread[-1] > 0:
                return None
            inverse = np.linalg.inv(information)
            step = inverse @ gradient
            if np.abs(step).max() < 1e-7:
                # A flat likelihood also stops the steps, as when fitted risks round to 0 or 1.
                return (coefficients + step, inverse) if spread[0] > 1e-8 else None
            for _ in range(50):
                trial = objective(coefficients + step)
                if trial[0] >= value - 1e-12 * abs(value):
                    break
                step = step / 2
            coefficients = coefficients + step
            value, gradient, information = trial
    return None


def _with_intercept(predictors: Floats) -> Floats:
    return np.vstack([np.ones(predictors.shape[1]), predictors])


def logistic(y: Floats, predictors: Floats, offset: Floats, weight: Floats | None) -> Fit | None:
    """With sampling weights, only a robust variance is valid."""
    x = _with_intercept(predictors)
    counts = np.ones(len(y)) if weight is None else weight
    objective = partial(_logistic_likelihood, y, x, offset, counts)
    if (found := maximise(objective, np.zeros(len(x)))) is None:
        return None
    coefficients, inverse = found
    return Fit(
        coefficients,
        inverse if weight is None else None,
        lambda: inverse @ (x * (counts * (y - special.expit(coefficients @ x + offset)))),
    )


@compiled
def _logistic_likelihood(
    y: Floats, x: Floats, offset: Floats, weight: Floats, coefficients: Floats
) -> tuple[float, Floats, Floats]:
    value, gradient, information = 0.0, np.zeros(len(x)), np.zeros((len(x), len(x)))
    for row in range(len(y)):
        if weight[row] == 0:
            continue
        linear, sign = offset[row], 2 * y[row] - 1
        for i in range(len(x)):
            linear += coefficients[i] * x[i, row]
        odds = np.exp(-abs(linear))  # Of the less likely outcome, so that it cannot overflow.
        missed = (odds if sign * linear > 0 else 1.0) / (1 + odds)
        value += weight[row] * (min(sign * linear, 0.0) - np.log(1 + odds))
        residual, spread = weight[row] * sign * missed, weight[row] * missed * (1 - missed)
        for i in range(len(x)):
            gradient[i] += residual * x[i, row]
            for j in range(len(x)):
                information[i, j] += spread * x[i, row] * x[j, row]
    return value, gradient, information


def cloglog_least_squares(y: Floats, predictors: Floats, offset: Floats) -> Fit | None:
    """Gaussian estimating equations with a complementary log-log link, for pseudo-observations."""
    x = _with_intercept(predictors)

    def residuals_and_slopes(coefficients: Floats) -> tuple[Floats, Floats]:
        hazard = np.exp(np.minimum(coefficients @ x + offset, 50))
        return y + np.expm1(-hazard), x * (hazard * np.exp(-hazard))

    def objective(coefficients: Floats) -> tuple[float, Floats, Floats]:
        residuals, slopes = residuals_and_slopes(coefficients)
        return -float(residuals @ residuals) / 2, slopes @ residuals, slopes @ slopes.T

    if not 0 < y.mean() < 1:
        return None
    # From the overall risk: far from it the link is flat, and the steps go astray.
    start = np.zeros(len(x))
    start[0] = np.log(-np.log1p(-y.mean()) / np.exp(offset).mean())
    if (found := maximise(objective, start)) is None:
        return None
    coefficients, inverse = found
    residuals, slopes = residuals_and_slopes(coefficients)
    return Fit(coefficients, None, lambda: inverse @ (slopes * residuals))
