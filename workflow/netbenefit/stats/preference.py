"""Which strategy leads, over replicates or over importance weights."""

from itertools import combinations

import numpy as np
from scipy import special

from netbenefit.arrays import Floats
from netbenefit.stats.sums import denoised

IMPORTANCE_DRAWS = 200_000


def lead_shares(values: Floats) -> Floats:
    """1 for the highest along the first axis, shared equally among ties, and 0 for the rest."""
    leads = denoised(values - values.max(axis=0)) == 0
    return np.asarray(leads / leads.sum(axis=0))


def value_of_perfect_information(benefit: Floats) -> float:
    """From net benefit as strategies by replicates.

    Reference: Sadatsafavi et al. (2023), doi:10.1177/0272989X231178317.
    """
    return float(denoised(np.asarray(benefit.max(axis=0).mean() - benefit.mean(axis=1).max())))


def leads_by_weight(values: Floats) -> tuple[Floats, Floats]:
    """For strategies by two decisions: the first decision's weights, from 0 to 1, between which
    no two strategies cross, and each strategy's lead share in each stretch.
    """
    edges = {0.0, 1.0}
    for one, other in combinations(values, 2):
        first, second = denoised(one - other)
        if first * second < 0:
            edges.add(round(second / (second - first), 12))
    ends = np.array(sorted(edges))
    middles = (ends[:-1] + ends[1:]) / 2
    return ends, lead_shares(values @ np.array([middles, 1 - middles]))


def preferred_shares(values: Floats, importance: Floats, seed: int) -> Floats:
    """For strategies by decisions: the share of Dirichlet(importance) in which each leads.

    Exact for two decisions, and otherwise from seeded draws.
    """
    if len(importance) == 2:
        ends, leads = leads_by_weight(values)
        return np.asarray(leads @ np.diff(special.betainc(importance[0], importance[1], ends)))
    weights = np.random.default_rng(seed).dirichlet(importance, IMPORTANCE_DRAWS)
    return np.asarray(lead_shares(values @ weights.T).mean(axis=1))
