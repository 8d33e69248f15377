"""True and false positives at each threshold, and averaged over distributions of thresholds.

Both measures return the weight of true positives and of false positives, in columns: first the
thresholds, then the distributions, whose false positives already carry the odds.

References: Vickers & Elkin (2006), doi:10.1177/0272989X06295361;
Vickers et al. (2008), doi:10.1186/1472-6947-8-53.
"""

from collections.abc import Sequence

import numpy as np

from netbenefit.arrays import Bools, Floats, Ints, Weights
from netbenefit.stats.follow_up import FollowUp
from netbenefit.stats.sums import binned_sums, binned_weights, compiled, denoised, sums_from
from netbenefit.stats.thresholds import Thresholds

NEGLIGIBLE_MASS = 0.001


def thresholds_reached(risk: Floats, thresholds: Floats) -> Ints:
    """At how many of the ascending thresholds each patient is positive: risk ≥ threshold."""
    return np.searchsorted(thresholds, risk, side="right")


def count_positive(risk: Floats, thresholds: Floats) -> Floats:
    """How many of these risks are positive at each threshold."""
    reached = np.bincount(thresholds_reached(risk, thresholds), minlength=len(thresholds) + 1)
    return sums_from(reached.astype(float))[1:]


class Positives:
    """For outcomes that are known for everyone. The areas are exact."""

    def __init__(
        self, risk: Floats, event: Bools, thresholds: Floats, distributions: Sequence[Thresholds]
    ) -> None:
        self._size = len(thresholds) + 1
        self._event = event.astype(np.int64)
        self._bins = 2 * thresholds_reached(risk, thresholds) + self._event
        self._worth = np.empty((len(distributions), len(risk)))
        for worth, distribution in zip(self._worth, distributions, strict=True):
            worth[event] = distribution.mass(risk[event])
            worth[~event] = distribution.cost(risk[~event])

    def __call__(self, weights: Weights) -> tuple[Floats, Floats]:
        bins = binned_weights(weights, self._bins, 2 * self._size).reshape(self._size, 2, -1)
        curves = sums_from(bins)[1:]
        areas = binned_sums(weights, self._event, 2, self._worth)
        return np.vstack([curves[:, 1], areas[1]]), np.vstack([curves[:, 0], areas[0]])


class CensoredPositives:
    """Splits the positives by their Kaplan–Meier or Aalen–Johansen risk at the horizon.

    NaN where the positives' follow-up ends with a censoring before the horizon.
    """

    def __init__(
        self,
        risk: Floats,
        follow_up: FollowUp,
        thresholds: Floats,
        distributions: Sequence[Thresholds],
    ) -> None:
        distinct = np.unique(risk)
        cells = [_cells(distribution, distinct) for distribution in distributions]
        wanted = [thresholds, *(within for within, _, _ in cells)]
        # Thresholds with no risk between them have the same positives, and share one estimate.
        lowest_positive = np.append(distinct, np.inf)[np.searchsorted(distinct, np.hstack(wanted))]
        cuts, places = np.unique(lowest_positive, return_inverse=True)
        self._curve, *rest = np.split(places, np.cumsum([len(part) for part in wanted[:-1]]))
        self._areas = [(at, mass, cost) for at, (_, mass, cost) in zip(rest, cells, strict=True)]
        self._reached, self._size = thresholds_reached(risk, cuts), len(cuts) + 1
        self._leaving = follow_up.order[: follow_up.leaving]
        rows = self._leaving
        self._exits = self._reached[rows], follow_up.event[rows], follow_up.censored[rows]

    def __call__(self, weights: Weights) -> tuple[Floats, Floats]:
        positive = sums_from(binned_weights(weights, self._reached, self._size))[1:]
        reached, event, censored = self._exits
        leaving = np.ascontiguousarray(weights[self._leaving].T)
        true = _events_among(leaving, reached, event, censored, positive.T.copy()).T
        false = denoised(positive - true)
        true_columns, false_columns = [true[self._curve]], [false[self._curve]]
        for at, mass, cost in self._areas:
            lost = (np.isnan(true[at]) * mass[:, None]).sum(axis=0)
            refused = np.where(lost < NEGLIGIBLE_MASS - 1e-12, 0.0, np.nan)
            true_columns.append(np.nansum(true[at] * mass[:, None], axis=0) + refused)
            false_columns.append(np.nansum(false[at] * cost[:, None], axis=0) + refused)
        return np.vstack(true_columns), np.vstack(false_columns)


def _cells(distribution: Thresholds, distinct: Floats) -> tuple[Floats, Floats, Floats]:
    """A threshold in each cell, and the cell's exact share of F and of G."""
    within, upper = distribution.cells()
    # Net benefit only jumps at a risk, so cells that end at the risks make the area exact.
    steps = np.append(distinct, 1.0)
    steps = steps[np.diff(distribution.mass(steps), prepend=0.0) > 0]
    if len(steps) <= len(within):
        within = upper = steps
    mass, cost = distribution.mass(upper), distribution.cost(upper)
    return np.round(within, 12), np.diff(mass, prepend=0.0), np.diff(cost, prepend=0.0)


@compiled
def _events_among(
    weights: Weights, reached: Ints, event: Bools, censored: Bools, remaining: Floats
) -> Floats:
    """Replicates by cuts. A censored patient's weight passes to the positives still followed.

    That is the product-limit estimate (Efron 1967), for all cuts in one pass over time.
    """
    events = np.zeros_like(remaining)
    for replicate in range(len(weights)):
        found, left = events[replicate], remaining[replicate]
        stands_for = np.ones(len(left))
        for row in range(len(reached)):
            weight = float(weights[replicate, row])
            if weight == 0:
                continue
            if censored[row]:
                for cut in range(reached[row]):
                    stands_for[cut] *= left[cut] / (left[cut] - weight)
                    left[cut] -= weight
            else:
                counted = weight if event[row] else 0.0
                for cut in range(reached[row]):
                    found[cut] += counted * stands_for[cut]
                    left[cut] -= weight
        for cut in range(len(left)):
            if np.isinf(stands_for[cut]):
                found[cut] = np.nan
    return events
