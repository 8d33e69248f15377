"""Runs of rows of estimates.csv, and the rules that give them intervals.

`draws` are always imputations by columns by replicates, with the point estimate first.
"""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from netbenefit.arrays import Bools, Floats
from netbenefit.results.estimates import NO_INTERVAL, OK
from netbenefit.stats import intervals
from netbenefit.stats.sums import ratio

LEAST_VALID = 0.95
Texts = NDArray[np.object_]


@dataclass(frozen=True)
class Block:
    estimate: Floats
    lower: Floats
    upper: Floats
    interval: Texts
    replicates: Floats
    status: Texts

    @classmethod
    def of(
        cls,
        estimate: ArrayLike,
        why: str | Texts = "",
        limits: tuple[ArrayLike, ArrayLike] = (np.nan, np.nan),
        interval: str = "none",
        replicates: ArrayLike = np.nan,
    ) -> Self:
        """`why` is the status of any estimate that is NaN."""
        values = np.atleast_1d(np.asarray(estimate, dtype=float)) + 0.0
        missing = np.isnan(values)
        lower, upper = (np.where(missing, np.nan, limit) + 0.0 for limit in limits)
        status = np.full(len(values), OK, dtype=object)
        status[missing] = why if isinstance(why, str) else why[missing]
        names = np.full(len(values), interval, dtype=object)
        return cls(values, lower, upper, names, np.full(len(values), replicates, float), status)

    def __getitem__(self, rows: slice | Bools) -> Self:
        return type(self)(*(values[rows] for values in self._values()))

    def _values(self) -> list[NDArray[Any]]:
        return [getattr(self, field.name) for field in fields(self)]

    def patched(self, rows: Bools, other: "Block") -> Self:
        """With the chosen rows replaced by the other's, which has those rows alone."""
        values = [own.copy() for own in self._values()]
        for own, new in zip(values, other._values(), strict=True):
            own[rows] = new
        return type(self)(*values)

    def withheld(self, rows: Bools, why: str) -> Self:
        rows = rows & (self.status == OK)
        lower, upper = (np.where(rows, np.nan, limit) for limit in (self.lower, self.upper))
        status = self.status.copy()
        status[rows] = NO_INTERVAL + why
        return replace(self, lower=lower, upper=upper, status=status)

    def times(self, factor: Floats | float) -> Self:
        ends = self.lower * factor + 0.0, self.upper * factor + 0.0
        lower, upper = np.minimum(*ends), np.maximum(*ends)
        return replace(self, estimate=self.estimate * factor + 0.0, lower=lower, upper=upper)

    def through(self, rising: Any) -> Self:
        """On another scale."""
        estimate, lower, upper = map(rising, (self.estimate, self.lower, self.upper))
        return replace(self, estimate=estimate, lower=lower, upper=upper)

    def within(self, low: float, high: float) -> Self:
        return self.through(lambda values: np.clip(values, low, high))


def estimate_of(draws: Floats) -> Floats:
    return np.asarray(draws[..., 0].mean(axis=0))


def from_variances(estimates: Floats, variances: Floats, level: float, why: str | Texts) -> Block:
    """A Wald interval, or with several imputations one by Rubin's rules."""
    estimate, variance, freedom = intervals.rubin(estimates, variances)
    limits = intervals.wald(estimate, variance, freedom, level)
    return Block.of(estimate, why, limits, "wald" if len(estimates) == 1 else "rubin")


def from_replicates(
    draws: Floats, level: float, why: str | Texts, *, scale: str = "", corrected: bool = False
) -> Block:
    """`scale` is the one on which imputations are pooled: `logit`, `log` or the metric's own."""
    point, replicates = draws[..., 0], draws[..., 1:]
    valid = (~np.isnan(replicates)).sum(axis=-1).min(axis=0)
    if len(draws) == 1:
        lower, upper = intervals.percentiles(replicates[0], level)
        limits = (2 * point[0] - upper, 2 * point[0] - lower) if corrected else (lower, upper)
        block = Block.of(point[0], why, limits, "optimism" if corrected else "percentile")
    else:
        block = _by_rubin(point, intervals.variance_of(replicates), level, why, scale)
    too_few = valid < LEAST_VALID * replicates.shape[-1]
    block = replace(block, replicates=valid.astype(float))
    return block.withheld(too_few, f"under {LEAST_VALID:.0%} of replicates gave an estimate")


def on_scale(point: Floats, variance: Floats, scale: str) -> tuple[Floats, Floats, Any]:
    """Estimates and variances on the scale, by the delta method, and the way back."""
    with np.errstate(divide="ignore"):
        if scale == "logit":
            return special.logit(point), ratio(variance, (point * (1 - point)) ** 2), special.expit
        if scale == "log":
            return np.log(point), ratio(variance, point**2), np.exp
    return point, variance, np.positive


def _by_rubin(point: Floats, variance: Floats, level: float, why: str | Texts, scale: str) -> Block:
    if np.isinf(on_scale(point, variance, scale)[0]).any():
        scale = ""  # An AUROC of exactly 1 has no logit.
    estimates, variances, back = on_scale(point, variance, scale)
    return from_variances(estimates, variances, level, why).through(back)


def from_counts(shares: Floats, totals: Floats, level: float, why: str | Texts) -> Block:
    """Wilson intervals, for proportions of independent patients."""
    return Block.of(shares, why, intervals.wilson(shares, totals, level), "wilson")


def unless_degenerate(block: Block) -> Block:
    """A proportion of 0 or 1 is the same in every replicate, which is not certainty."""
    return block.withheld(block.upper - block.lower < 1e-12, "every replicate gave the same value")
