"""The regression of a problem's outcome on its risks, for calibration and for updating."""

import numpy as np

from netbenefit.analysis.problems import Problem
from netbenefit.arrays import Floats, Ints
from netbenefit.stats.calibration import CLOGLOG, LOGIT, Link, margin_for, moved_inwards
from netbenefit.stats.cox import cox
from netbenefit.stats.regression import Fit, cloglog_least_squares, logistic


def link_of(problem: Problem) -> Link:
    return CLOGLOG if problem.follow_up else LOGIT


def linear_predictor(problem: Problem, model: str) -> Floats:
    risk = problem.risks[model]
    return link_of(problem).forward(moved_inwards(risk, margin_for(risk)))


def regress(
    problem: Problem, predictors: Floats, offset: Floats, drawn: Ints | None = None
) -> Fit | None:
    """On the problem's patients, or on each of them as often as it was `drawn`."""
    follow_up = problem.follow_up
    if follow_up is None:
        weight = problem.weight if problem.prevalence else None
        if drawn is not None:
            weight = problem.weighted(drawn[:, None])[:, 0].astype(float)
        return logistic(problem.event.astype(float), predictors, offset, weight)
    if drawn is not None:
        # Efron's ties and pseudo-observations are defined on patients, not on weights.
        rows = np.repeat(np.arange(problem.size), drawn)
        follow_up, predictors, offset = follow_up.of(rows), predictors[:, rows], offset[rows]
    if problem.follow_up and problem.follow_up.competing.any():
        return cloglog_least_squares(follow_up.pseudo_observations(), predictors, offset)
    return cox(follow_up, predictors, offset)


def influence_by_unit(problem: Problem, fit: Fit, units: int) -> Floats:
    influence = fit.influence()
    if problem.prevalence:
        # The numbers of cases and of controls were fixed by design, and add no variance.
        for side in (problem.event, ~problem.event):
            influence[:, side] -= influence[:, side].mean(axis=1, keepdims=True)
    return np.array([np.bincount(problem.unit, row, units) for row in influence])


def covariance_of(problem: Problem, fit: Fit) -> Floats:
    if fit.covariance is not None and not problem.clustered:
        return fit.covariance
    influence = influence_by_unit(problem, fit, 0)
    return np.asarray(influence @ influence.T)
