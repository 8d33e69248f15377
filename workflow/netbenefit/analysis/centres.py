"""Pooling over centres, and counting those in which a strategy beats both defaults."""

import numpy as np

from netbenefit.analysis.blocks import Block, estimate_of, on_scale
from netbenefit.analysis.evidence import Evidence
from netbenefit.analysis.performance import POOLING_SCALES, oe_ratio
from netbenefit.analysis.rows import Rows
from netbenefit.analysis.subgroups import Calibrations
from netbenefit.arrays import Floats
from netbenefit.stats.auroc import delong_variance
from netbenefit.stats.intervals import rubin, variance_of
from netbenefit.stats.pooling import pool
from netbenefit.study.strategies import BEST_DEFAULT

TOO_FEW = "fewer than two centres have an estimate"


def add_pooled(rows: Rows, whole: Evidence, centres: list[Evidence], fits: Calibrations) -> None:
    centres = [centre for centre in centres if not centre.obstacle]
    problem = whole.problems[0]
    for metric in ("auroc", "oe_ratio", "calibration_slope"):
        for name in problem.rankings if metric == "auroc" else problem.risks:
            _add_measure(rows, metric, name, centres, fits, whole.level)
    for name in problem.treating:
        _add_counts(rows, name, whole, centres)


def _by_imputation(
    centre: Evidence, metric: str, name: str, fits: Calibrations
) -> tuple[Floats, Floats]:
    """A centre's estimates and their variances, on the metric's own scale."""
    if metric == "calibration_slope":
        slope = fits[centre.population, centre.target, name].coefficients[metric]
        return slope.estimates, slope.variances
    draws = (centre.draws(metric, name) if metric == "auroc" else oe_ratio(centre, name))[:, 0]
    estimates = draws[:, 0]
    if not centre.plain:
        return estimates, variance_of(draws[:, 1:])
    if metric == "auroc":
        return estimates, np.array(
            [delong_variance(p.rankings[name], p.event) for p in centre.problems]
        )
    return estimates, estimates**2 * [(1 - p.event.mean()) / p.event.sum() for p in centre.problems]


def _add_measure(
    rows: Rows, metric: str, name: str, centres: list[Evidence], fits: Calibrations, level: float
) -> None:
    used, values = [], []
    for centre in centres:
        found = _by_imputation(centre, metric, name, fits)
        estimates, variances, back = on_scale(*found, POOLING_SCALES.get(metric, ""))
        if np.isfinite(estimates).all() and (variances > 0).all():
            used.append(centre)
            values.append(rubin(estimates[:, None], variances[:, None])[:2])
    rows = rows.about(n=sum(each.n for each in used), events=sum(each.events for each in used))
    rows.add(f"centres_{metric}", name, Block.of(len(used)))
    if len(used) < 2:
        rows.add(metric, name, Block.of(np.nan, TOO_FEW))
        return
    estimates, variances = np.array(values)[..., 0].T
    pooled = pool(estimates, variances, level)
    block = Block.of(pooled.estimate, "", (pooled.interval[0], pooled.interval[1]), "hartung_knapp")
    rows.add(metric, name, block.through(back), prediction=back(pooled.prediction))
    rows.add(f"tau_squared_{metric}", name, Block.of(pooled.tau_squared))


def _add_counts(rows: Rows, name: str, whole: Evidence, centres: list[Evidence]) -> None:
    columns = whole.columns
    for at, x, scenario in (
        (columns.curve, columns.thresholds, ""),
        (columns.areas, np.full(len(columns.scenarios), np.nan), list(columns.scenarios)),
    ):
        gains = np.array([estimate_of(each.gain(name, BEST_DEFAULT, at)) for each in centres])
        gains = gains.reshape(len(centres), len(x))
        for metric, counted in (("above_defaults", gains > 0), ("assessed", ~np.isnan(gains))):
            rows.add(f"centres_{metric}", name, Block.of(counted.sum(axis=0)), x, scenario=scenario)
