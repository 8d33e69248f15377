"""The rows at each threshold: net benefit, its differences, counts and proportions."""

from itertools import combinations

import numpy as np

from netbenefit.analysis import blocks, sparse
from netbenefit.analysis.blocks import Block, Texts, estimate_of
from netbenefit.analysis.evidence import SHORT_FOLLOW_UP, Evidence
from netbenefit.analysis.problems import Target, predictions_for
from netbenefit.analysis.rows import Rows
from netbenefit.stats.positives import count_positive
from netbenefit.stats.preference import lead_shares, value_of_perfect_information
from netbenefit.stats.sums import denoised, ratio
from netbenefit.study.strategies import BEST_DEFAULT, DEFAULTS, TREAT_ALL, TREAT_NONE

_EMPTY = {
    "sensitivity": "no events",
    "specificity": "no non-events",
    "ppv": "no patient is positive",
    "npv": "no patient is negative",
    "share_positive": "no patients",
    "share_found": "no patients",
}


def add_net_benefit(rows: Rows, evidence: Evidence) -> None:
    at, x = evidence.columns.curve, evidence.columns.thresholds
    models, prevalence = evidence.having("true"), evidence.draws("prevalence")
    per_odds = 1 / evidence.columns.odds[at, 0]
    defaults = {name: evidence.benefit(name, at) for name in DEFAULTS}
    for name in [*models, *DEFAULTS]:
        cells = sparse.SparseCells(evidence, name) if name in models else None
        values = evidence.benefit(name, at)
        benefit = evidence.block(values, name)
        standardized = evidence.block(ratio(values, prevalence), name)
        rows.add("net_benefit", name, cells.net_benefit(benefit) if cells else benefit, x)
        standardized = cells.standardized(standardized) if cells else standardized
        rows.add("standardized_net_benefit", name, standardized, x)
        for default, baseline in defaults.items():
            gain = evidence.block(denoised(values - baseline), name)
            gain = cells.gain(gain, default) if cells else gain
            if default == TREAT_ALL:
                rows.add("interventions_avoided", name, gain.times(per_odds), x)
            if cells or DEFAULTS.index(name) < DEFAULTS.index(default):
                rows.add_pair("net_benefit", (name, default), gain, x)
    for pair in combinations(models, 2):
        block = evidence.block(evidence.gain(*pair, at), *pair)
        rows.add_pair("net_benefit", pair, sparse.between_models(evidence, pair, block), x)


def _why_unknown(evidence: Evidence, strategy: str) -> Texts:
    true, _ = evidence.positives(strategy, evidence.columns.curve)
    reasons = evidence.why(strategy), SHORT_FOLLOW_UP.replace("positive", "negative")
    return np.where(np.isnan(estimate_of(true)), *reasons).astype(object)


def proportion(evidence: Evidence, metric: str, strategy: str) -> Block:
    part, whole = evidence.fraction(metric, strategy)
    shares = ratio(part, whole)
    unknown = np.isnan(estimate_of(part + whole))
    why = np.where(unknown, _why_unknown(evidence, strategy), _EMPTY[metric]).astype(object)
    if strategy in DEFAULTS:
        return Block.of(estimate_of(shares), why)
    if evidence.plain and len(shares) == 1 and strategy not in evidence.updated:
        totals = np.rint(estimate_of(whole) * evidence.n)
        return blocks.from_counts(estimate_of(shares), totals, evidence.level, why)
    return blocks.unless_degenerate(evidence.block(shares, strategy, why=why).within(0, 1))


def add_classification(rows: Rows, evidence: Evidence) -> None:
    x, problems = evidence.columns.thresholds, evidence.problems
    for name in [*evidence.having("true"), TREAT_ALL, TREAT_NONE]:
        if name in evidence.updated or any(problem.censored for problem in problems):
            counts = sparse.estimated_cells(evidence, name)
        else:
            same = float(name == TREAT_ALL)
            risks = [(p, p.treating.get(name, np.full(p.size, same))) for p in problems]
            counts = np.mean([sparse.cells(*each, x) for each in risks], axis=0)
        for metric, count in zip(("tp", "fp", "fn", "tn"), counts, strict=True):
            rows.add(metric, name, Block.of(count, _why_unknown(evidence, name)), x)
        shares = {metric: proportion(evidence, metric, name) for metric in _EMPTY}
        for metric, block in shares.items():
            rows.add(metric, name, block, x)
        if name in problems[0].verdicts:
            rows.add("alerts_per_100", name, shares["share_positive"][:1].times(100))
            found = shares["ppv"][:1]
            why = "no case is found" if found.estimate[0] == 0 else found.status
            rows.add("alerts_per_case", name, Block.of(ratio(1.0, found.estimate), why))


def add_decision_uncertainty(rows: Rows, evidence: Evidence) -> None:
    at, x = evidence.columns.curve, evidence.columns.thresholds
    names = [name for name in (*evidence.having("true"), *DEFAULTS) if name != BEST_DEFAULT]
    best, value = np.full((len(names), len(x)), np.nan), np.full(len(x), np.nan)
    used = np.zeros(len(x))
    benefits = [evidence.benefit(name, at) for name in names]
    for column in range(len(x)):
        draws = np.array([benefit[:, column, 1:].ravel() for benefit in benefits])
        valid = ~np.isnan(draws).any(axis=0)
        used[column] = valid.sum() / len(evidence.problems)
        if valid.any() and not any(np.isnan(b[:, column, 0]).any() for b in benefits):
            best[:, column] = lead_shares(draws[:, valid]).mean(axis=1)
            value[column] = value_of_perfect_information(draws[:, valid])
    why = evidence.why(*names)
    for name, shares in zip(names, best, strict=True):
        rows.add("p_best", name, Block.of(shares, why, replicates=used), x)
    rows.add("evpi", "", Block.of(value, why, replicates=used), x)


def add_others_flagged(rows: Rows, evidence: Evidence, target: Target) -> None:
    """What a one-versus-one rule would do to the patients whom its net benefit leaves out."""
    design, x = evidence.design, evidence.columns.thresholds
    population, flagged, sizes = design.populations[0], [], []
    for members in population.rows:
        inside = np.isin(design.cohort.outcome[members], target.positive + target.negative)
        risks, verdicts, _ = predictions_for(
            design.cohort, design.study, target, population.models, members[~inside]
        )
        flagged.append({name: count_positive(r, x) for name, r in (risks | verdicts).items()})
        sizes.append((~inside).sum())
    others = rows.about(n=float(np.mean(sizes)), events=np.nan)
    for name in flagged[0]:
        others.add("others_flagged", name, Block.of(np.mean([f[name] for f in flagged], axis=0)), x)
