"""A model's calibration intercept, slope and curve in one population."""

from dataclasses import dataclass

import numpy as np

from netbenefit.analysis.blocks import Block, from_variances
from netbenefit.analysis.evidence import Evidence
from netbenefit.analysis.problems import Problem
from netbenefit.analysis.regressions import (
    covariance_of,
    influence_by_unit,
    linear_predictor,
    link_of,
    regress,
)
from netbenefit.analysis.rows import Rows
from netbenefit.arrays import Floats
from netbenefit.results.estimates import six_digits
from netbenefit.stats.calibration import knots_for, restricted_cubic

NO_SOLUTION = "the regression has no finite solution"
ONE_RISK = "every patient has the same risk"
CURVE_POINTS = 50


@dataclass(frozen=True)
class Coefficient:
    """One value for each imputation."""

    estimates: Floats
    variances: Floats
    influences: list[Floats]
    """By cluster, where groups that share clusters will be compared; otherwise empty."""


@dataclass(frozen=True)
class Calibration:
    coefficients: dict[str, Coefficient]
    why: str
    risks: Floats
    curve: Block
    ici: float
    moved: float


def calibrate(evidence: Evidence, model: str) -> Calibration:
    problems = evidence.problems
    predictors = [linear_predictor(problem, model) for problem in problems]
    units = sum(evidence.design.draws[0].strata)
    keep_influence = problems[0].clustered and bool(evidence.study.subgroups)
    lines = [
        _lines(p, x, units if keep_influence else 0)
        for p, x in zip(problems, predictors, strict=True)
    ]
    coefficients = {
        metric: Coefficient(
            np.array([line[metric][0] for line in lines]),
            np.array([line[metric][1] for line in lines]),
            [line[metric][2] for line in lines if keep_influence],
        )
        for metric in lines[0]
    }
    link, constant = link_of(problems[0]), np.ptp(predictors[0]) == 0
    why = ONE_RISK if constant else NO_SOLUTION
    # Rounded ends inside the extremes, so that the grid shows no patient's own risk.
    ends = link.back(np.quantile(predictors[0], [0.01, 0.99]))
    low, high = (min(max(float(f"{end:.2g}"), 1e-6), 0.995) for end in ends)
    risks = np.unique([six_digits(risk) for risk in np.linspace(low, high, CURVE_POINTS)])
    curves = [
        _curve(p, model, x, link.forward(risks)) for p, x in zip(problems, predictors, strict=True)
    ]
    fitted, variances, distances = map(np.array, zip(*curves, strict=True))
    curve = from_variances(fitted, variances, evidence.level, why).through(link.back)
    moved = np.mean([np.isin(problem.risks[model], (0, 1)).sum() for problem in problems])
    return Calibration(coefficients, why, risks, curve, float(distances.mean()), float(moved))


def _lines(problem: Problem, x: Floats, units: int) -> dict[str, tuple[float, float, Floats]]:
    """Each coefficient, its variance, and each cluster's influence on it if `units` is given."""
    shifted, sloped = (regress(problem, x[None][:terms], x) for terms in (0, 1))
    found = {}
    for metric, fit, index, offset in (
        ("calibration_intercept", shifted, 0, 0),
        ("calibration_slope", sloped, 1, 1),
        ("intercept_beside_slope", sloped, 0, 0),
    ):
        found[metric] = (np.nan, np.nan, np.full(units, np.nan))
        if fit:
            influence = influence_by_unit(problem, fit, units)[index] if units else np.empty(0)
            variance = covariance_of(problem, fit)[index, index]
            found[metric] = (fit.coefficients[index] + offset, variance, influence)
    return found


def _curve(problem: Problem, model: str, x: Floats, at: Floats) -> tuple[Floats, Floats, float]:
    """The spline and its variance on the link's scale, and the mean distance from it."""
    knots = knots_for(x, int(min(problem.event.sum(), problem.non_event.sum())))
    terms = restricted_cubic(x, knots)
    if (fit := regress(problem, terms, x)) is None:
        return at * np.nan, at * np.nan, np.nan
    intercept, slopes = fit.coefficients[0], fit.coefficients[1:]
    observed = link_of(problem).back(intercept + slopes @ terms + x)
    distance = np.average(np.abs(observed - problem.risks[model]), weights=problem.weight)
    grid = np.vstack([np.ones(len(at)), restricted_cubic(at, knots)])
    variance = np.maximum((grid * (covariance_of(problem, fit) @ grid)).sum(axis=0), 0)
    return fit.coefficients @ grid + at, variance, float(distance)


def add_calibration(rows: Rows, evidence: Evidence, model: str, found: Calibration) -> None:
    def block(metric: str) -> Block:
        each = found.coefficients[metric]
        values = each.estimates[:, None], each.variances[:, None]
        return from_variances(*values, evidence.level, found.why)

    for metric in ("calibration_intercept", "calibration_slope"):
        rows.add(metric, model, block(metric))
    rows.add("ici", model, Block.of(found.ici, found.why))
    rows.add("calibration_curve", model, found.curve, found.risks)
    rows.add("risks_moved", model, Block.of(found.moved))
    lines = {
        f"{model}+intercept": (block("calibration_intercept"), Block.of(1.0)),
        f"{model}+slope": (block("intercept_beside_slope"), block("calibration_slope")),
    }
    for name in (name for name in evidence.having("true") if name in lines):
        rows.add("updated_intercept", name, lines[name][0])
        rows.add("updated_slope", name, lines[name][1])
