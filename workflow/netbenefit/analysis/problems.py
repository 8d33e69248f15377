"""A decision as a binary problem. This is all that the analysis knows of the outcome's type."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netbenefit.arrays import Bools, Floats, Ints, Weights
from netbenefit.cohort import COMPETING, EVENT, Cohort
from netbenefit.stats.follow_up import FollowUp
from netbenefit.stats.resampling import as_observed
from netbenefit.stats.sums import binned_weights, ratio
from netbenefit.study import Model, Study
from netbenefit.study.strategies import strategies_of

DECIMALS = 12
"""Risks and thresholds are rounded to this many, so that 0.1 + 0.2 reaches 0.3."""


@dataclass(frozen=True)
class Target:
    """A decision, or one level against the rest."""

    name: str
    positive: list[int]
    negative: list[int]
    conditional: bool = False


@dataclass(frozen=True)
class Problem:
    """One target, in one population of one imputation."""

    event: Bools
    unit: Ints
    risks: dict[str, Floats]
    verdicts: dict[str, Floats]
    """1 or 0: a risk that is on the same side of every threshold."""
    rankings: dict[str, Floats]
    """Higher is worse."""
    follow_up: FollowUp | None = None
    prevalence: float | None = None
    """Stated, for a case-control sample."""
    clustered: bool = False

    @property
    def size(self) -> int:
        return len(self.event)

    @property
    def treating(self) -> dict[str, Floats]:
        return self.risks | self.verdicts

    @cached_property
    def non_event(self) -> Bools:
        """Those known not to have had the event."""
        return ~self.event & ~self.follow_up.censored if self.follow_up else ~self.event

    @cached_property
    def censored(self) -> bool:
        return self.follow_up is not None and bool(self.follow_up.censored.any())

    @property
    def plain(self) -> bool:
        """Whether its counts are those of independent patients with known outcomes."""
        return not (self.censored or self.clustered or self.prevalence)

    def weighted(self, drawn: Weights) -> Weights:
        """How often each row was drawn, times its sampling weight."""
        if self.prevalence is None:
            return drawn
        side = self.event.astype(np.int64)
        sampled = binned_weights(drawn, side, 2)
        wanted = np.array([[1 - self.prevalence], [self.prevalence]]) * sampled.sum(axis=0)
        return np.asarray(drawn * ratio(wanted, sampled)[side])

    @cached_property
    def weight(self) -> Floats:
        return self.weighted(as_observed(self.size))[:, 0].astype(float)

    @cached_property
    def outcome_weight(self) -> Floats:
        """`weight`, with that of censored patients passed to those followed for longer."""
        if self.follow_up is None:
            return self.weight
        return self.follow_up.censoring_weights(as_observed(self.size))[:, 0]


def targets_of(study: Study, *, with_levels: bool) -> list[Target]:
    levels = study.outcome.levels
    if not study.outcome.has_levels:
        return [Target(name, [EVENT], []) for name in study.decisions]

    def target(name: str, positive: list[str], against: list[str] | None) -> Target:
        negative = against or [level for level in levels if level not in positive]
        conditional = len(positive) + len(negative) < len(levels)
        return Target(
            name, [*map(levels.index, positive)], [*map(levels.index, negative)], conditional
        )

    targets = [target(name, d.positive or [], d.against) for name, d in study.decisions.items()]
    return targets + [target(f"level={level}", [level], None) for level in levels if with_levels]


def problem_of(
    cohort: Cohort, study: Study, target: Target, models: tuple[str, ...], rows: Ints, unit: Ints
) -> Problem:
    if target.conditional:
        rows = rows[np.isin(cohort.outcome[rows], target.positive + target.negative)]
    outcome, follow_up = cohort.outcome[rows], None
    event = np.isin(outcome, target.positive)
    if cohort.time is not None and study.outcome.horizon:
        time, competing = cohort.time[rows], outcome == COMPETING
        follow_up = FollowUp.until(study.outcome.horizon, time, event, competing)
        event = follow_up.event
    if target.name not in study.decisions:
        models = tuple(name for name in models if cohort.predictions[name].ndim == 2)
    return Problem(
        event,
        unit[rows],
        *predictions_for(cohort, study, target, models, rows),
        follow_up,
        study.outcome.prevalence,
        clustered=study.data.cluster is not None,
    )


def predictions_for(
    cohort: Cohort, study: Study, target: Target, models: tuple[str, ...], rows: Ints
) -> tuple[dict[str, Floats], dict[str, Floats], dict[str, Floats]]:
    """The risks, verdicts and rankings of these rows."""
    risks, verdicts = {}, {}
    rankings: dict[str, Floats] = {}
    for strategy in strategies_of(study):
        name, model = strategy.name, study.models[strategy.model]
        if strategy.model not in models or strategy.update:
            continue
        sign = -1 if model.higher_is == "better" else 1
        if strategy.cutoff is not None:
            if target.name in study.decisions:
                reached = rankings[strategy.model] >= round(sign * strategy.cutoff, DECIMALS)
                verdicts[name] = reached.astype(float)
            continue
        values = cohort.predictions[name][rows]
        if model.kind == "class":
            verdicts[name] = np.isin(values, target.positive).astype(float)
        elif model.kind == "test":
            verdicts[name] = values
        elif model.kind == "score":
            rankings[name] = np.round(sign * values, DECIMALS)
            if model.risks:
                risks[name] = _mapped(values, model)
        else:
            risks[name] = rankings[name] = np.round(_risk(values, target), DECIMALS)
    return risks, verdicts, rankings


def _risk(values: Floats, target: Target) -> Floats:
    if values.ndim == 1:
        return values
    risk = values[:, target.positive].sum(axis=1)
    if target.conditional:
        risk = np.nan_to_num(ratio(risk, risk + values[:, target.negative].sum(axis=1)))
    return np.asarray(np.minimum(risk, 1))


def _mapped(scores: Floats, model: Model) -> Floats:
    """Intake has checked that every score is in the model's table."""
    points, risks = np.array(sorted((model.risks or {}).items())).T
    return np.asarray(np.round(risks[np.searchsorted(points, scores)], DECIMALS))
