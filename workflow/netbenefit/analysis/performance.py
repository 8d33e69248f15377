"""Prevalence, discrimination and overall performance, and the size that they would need."""

from itertools import combinations

import numpy as np

from netbenefit.analysis import blocks
from netbenefit.analysis.blocks import Block, estimate_of
from netbenefit.analysis.evidence import NO_REFIT, Evidence
from netbenefit.analysis.regressions import linear_predictor
from netbenefit.analysis.rows import Rows
from netbenefit.arrays import Floats
from netbenefit.stats import precision
from netbenefit.stats.sums import denoised, ratio
from netbenefit.study.schema import Precision

POOLING_SCALES = {"auroc": "logit", "oe_ratio": "log"}
_NO_PAIRS = "no pair of patients can be compared"


def prevalence_of(evidence: Evidence) -> Block:
    draws = evidence.draws("prevalence")
    if stated := evidence.study.outcome.prevalence:
        return Block.of(stated)
    if evidence.plain and len(draws) == 1:
        return blocks.from_counts(estimate_of(draws), np.array([evidence.n]), evidence.level, "")
    return evidence.block(draws).within(0, 1)


def oe_ratio(evidence: Evidence, model: str) -> Floats:
    return ratio(evidence.draws("prevalence"), evidence.draws("mean_risk", model))


def add_performance(rows: Rows, evidence: Evidence) -> None:
    prevalence = evidence.draws("prevalence")
    rows.add("prevalence", "", prevalence_of(evidence))
    for metric in ("auroc", "harrell_c", "uno_c"):
        for name in evidence.having(metric):
            block = evidence.block(evidence.draws(metric, name), why=_NO_PAIRS, scale="logit")
            rows.add(metric, name, blocks.unless_degenerate(block.within(0, 1)))
    for name in evidence.having("brier"):
        brier = evidence.draws("brier", name)
        why = NO_REFIT if name in evidence.updated else "every risk is zero"
        for metric, draws in {
            "brier": brier,
            "scaled_brier": 1 - ratio(brier, prevalence * (1 - prevalence)),
            "oe_ratio": oe_ratio(evidence, name),
        }.items():
            scale = POOLING_SCALES.get(metric, "")
            rows.add(metric, name, evidence.block(draws, name, why=why, scale=scale))
        rows.add("mean_risk", name, Block.of(estimate_of(evidence.draws("mean_risk", name)), why))
    for metric in ("auroc", "brier"):
        for pair in combinations(evidence.having(metric), 2):
            first, second = (evidence.draws(metric, name) for name in pair)
            rows.add_pair(metric, pair, evidence.block(denoised(first - second), *pair))


def add_levels_together(rows: Rows, evidence: Evidence) -> None:
    for metric in ("ordinal_c", "pdi"):
        for name in evidence.having(metric):
            block = evidence.block(evidence.draws(metric, name), why="a level has no patients")
            rows.add(metric, name, blocks.unless_degenerate(block.within(0, 1)))


def add_required_sizes(rows: Rows, evidence: Evidence) -> None:
    widths, level = evidence.study.precision or Precision(), evidence.level
    thresholds = evidence.columns.thresholds
    shown = np.isin(thresholds, evidence.study.decisions[evidence.target].table_thresholds)
    prevalence = float(estimate_of(evidence.draws("prevalence"))[0])
    usable = evidence.plain and evidence.problems[0].follow_up is None
    why = "the formula breaks down at these estimates"
    why = why if usable else "the formulas need independent patients with a binary outcome"
    for name in evidence.problems[0].risks:
        sensitivity, specificity = (
            estimate_of(ratio(*evidence.fraction(metric, name)))[shown]
            for metric in ("sensitivity", "specificity")
        )
        auroc = float(estimate_of(evidence.draws("auroc", name))[0])
        slopes = [
            precision.for_calibration_slope(
                linear_predictor(p, name), widths.calibration_slope, level
            )
            for p in evidence.problems
        ]
        sizes: dict[str, float | Floats] = {
            "oe_ratio": precision.for_oe_ratio(prevalence, widths.oe_ratio, level),
            "calibration_slope": float(np.mean(slopes)),
            "auroc": precision.for_auroc(auroc, prevalence, widths.auroc, level),
            "standardized_net_benefit": precision.for_standardized_net_benefit(
                *(sensitivity, specificity, prevalence, thresholds[shown]),
                *(widths.standardized_net_benefit, level),
            ),
        }
        for metric, size in sizes.items():
            block = Block.of(np.ceil(size) * (1 if usable else np.nan), why)
            x = thresholds[shown] if metric == "standardized_net_benefit" else np.nan
            rows.add(f"required_n_{metric}", name, block, x)
