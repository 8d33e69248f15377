"""Weighted areas for each decision, and the measure that integrates them."""

from itertools import combinations

import numpy as np

from netbenefit.analysis.blocks import Block, estimate_of, from_replicates
from netbenefit.analysis.evidence import Evidence
from netbenefit.analysis.rows import Rows
from netbenefit.arrays import Floats
from netbenefit.stats.preference import leads_by_weight, preferred_shares
from netbenefit.stats.sums import denoised, ratio
from netbenefit.study.strategies import BEST_DEFAULT, DEFAULTS

WEIGHTS = np.arange(21) / 20
NO_AREA = "a decision has no weighted area"


def add_areas(rows: Rows, evidence: Evidence) -> None:
    at, scenarios = evidence.columns.areas, list(evidence.columns.scenarios)
    low, high = evidence.study.decisions[evidence.target].range
    areas = {name: evidence.benefit(name, at) for name in (*evidence.having("true"), *DEFAULTS)}

    def blocks(draws: Floats, *names: str) -> list[tuple[str, Block, str | list[str]]]:
        area = evidence.block(draws, *names)
        standardized = evidence.block(ratio(draws, evidence.draws("prevalence")), *names)
        plain = ("auc_nb", area[:1].times(high - low), "")
        return [("wauc_nb", area, scenarios), ("wauc_snb", standardized, scenarios), plain]

    for name, draws in areas.items():
        for metric, block, scenario in blocks(draws, name):
            rows.add(metric, name, block, scenario=scenario)
    for pair in combinations(areas, 2):
        for metric, block, scenario in blocks(denoised(areas[pair[0]] - areas[pair[1]]), *pair):
            rows.add_pair(metric, pair, block, scenario=scenario)


def add_integrated(rows: Rows, decisions: list[Evidence], *, with_preferences: bool) -> None:
    first = decisions[0]
    study, scenarios = first.study, list(first.columns.scenarios)
    importance = np.array([(study.importance or {})[each.target] for each in decisions])
    weights = importance / importance.sum()
    # Decisions by imputations by scenarios by replicates.
    areas = {
        name: np.array([each.standardized(name, each.columns.areas) for each in decisions])
        for name in (*first.having("true"), *DEFAULTS)
    }

    def block(draws: Floats, *names: str) -> Block:
        corrected = bool(first.updated & {*names})
        return from_replicates(denoised(draws), first.level, NO_AREA, corrected=corrected)

    integrated = {name: np.tensordot(weights, draws, 1) for name, draws in areas.items()}
    for name, draws in integrated.items():
        rows.add("iwauc_snb", name, block(draws, name), scenario=scenarios)
        for index, scenario in enumerate(scenarios if len(decisions) == 2 else ()):
            one, other = areas[name][:, :, index, None]
            mixed = WEIGHTS[:, None] * one + (1 - WEIGHTS[:, None]) * other
            rows.add("iwauc_snb", name, block(mixed, name), WEIGHTS, scenario=scenario)
    for pair in combinations(integrated, 2):
        difference = block(integrated[pair[0]] - integrated[pair[1]], *pair)
        rows.add_pair("iwauc_snb", pair, difference, scenario=scenarios)
    if not with_preferences:
        return
    names = [*first.having("true"), BEST_DEFAULT]
    points = np.array([areas[name][..., 0].mean(axis=1) for name in names])
    for index, scenario in enumerate(scenarios):
        _add_preferences(
            rows, names, points[..., index], importance, scenario, study.bootstrap.seed
        )
    # Per case, not per prevalence: a conditional decision has fewer patients behind its share.
    cases = [estimate_of(each.draws("prevalence"))[0] * each.n for each in decisions]
    worth = weights / cases
    for each, rate in zip(decisions, worth / worth.min(), strict=True):
        own = rows.about(target=each.target, n=each.n, events=each.events)
        own.add("exchange_rate", "", Block.of(rate))


def _add_preferences(
    rows: Rows, names: list[str], values: Floats, importance: Floats, scenario: str, seed: int
) -> None:
    known = not np.isnan(values).any()
    shares = preferred_shares(values, importance, seed) if known else np.full(len(names), np.nan)
    for name, share in zip(names, shares, strict=True):
        rows.add("p_preferred", name, Block.of(share, NO_AREA), scenario=scenario)
    if known and len(importance) == 2:
        ends, leads = leads_by_weight(values)
        for name, stretches in zip(names, map(np.flatnonzero, leads), strict=True):
            if len(stretches):
                rows.add("leads_from", name, Block.of(ends[stretches[0]]), scenario=scenario)
                rows.add("leads_to", name, Block.of(ends[stretches[-1] + 1]), scenario=scenario)
