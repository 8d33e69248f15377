"""The scales and the spline on which calibration is modelled."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from netbenefit.arrays import Floats


@dataclass(frozen=True)
class Link:
    forward: Callable[[Floats], Floats]
    back: Callable[[Floats], Floats]


LOGIT = Link(special.logit, special.expit)
CLOGLOG = Link(lambda p: np.log(-np.log1p(-p)), lambda x: -np.expm1(-np.exp(np.minimum(x, 50))))


def margin_for(risks: Floats) -> float:
    """How far to move risks of exactly 0 or 1: a quarter of the unit they were rounded to."""
    for decimals in range(10):
        # The first few settle it for unrounded risks, without a pass over millions.
        if all((np.abs(np.round(r, decimals) - r) < 1e-13).all() for r in (risks[:100], risks)):
            return 10.0**-decimals / 4
    return 1e-10


def moved_inwards(risk: Floats, margin: float) -> Floats:
    return np.where(risk == 0, margin, np.where(risk == 1, 1 - margin, risk))


def knots_for(x: Floats, events: int) -> Floats:
    """Harrell's quantiles: four knots, or three for few events. Ties can leave fewer."""
    shares = [0.1, 0.5, 0.9] if events < 100 else [0.05, 0.35, 0.65, 0.95]
    return np.unique(np.quantile(x, shares, method="inverted_cdf"))


def restricted_cubic(x: Floats, knots: Floats) -> Floats:
    """The spline's terms, as rows. With under three knots it is a straight line."""
    terms = [x]
    if len(knots) > 2:
        *inner, before, last = knots
        cubes = [np.square(past) * past for past in (np.maximum(x - knot, 0) for knot in knots)]
        for knot, cube in zip(inner, cubes, strict=False):
            tail = (cubes[-2] * (last - knot) - cubes[-1] * (before - knot)) / (last - before)
            terms.append((cube - tail) / (last - knots[0]) ** 2)
    return np.array(terms)
