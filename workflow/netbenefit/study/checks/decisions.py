"""Decisions, scenarios and importance weights against the outcome and each other."""

from statistics import NormalDist

from netbenefit.study.decisions import Decision, Distribution
from netbenefit.study.problems import Place, Problem, Problems, not_all, only_for, repeated, unknown
from netbenefit.study.schema import Outcome, Study

_LEAST_MASS = 1e-6


def decision_problems(study: Study) -> Problems:
    for name, decision in study.decisions.items():
        yield from _sides(("decisions", name), decision, study.outcome)
    for name, scenario in study.scenarios.items():
        yield from not_all(("scenarios", name), scenario, study.decisions, "a decision")
        for decision_name, distribution in scenario.items():
            yield from _distribution(("scenarios", name, decision_name), distribution)
    if study.importance is not None:
        yield from not_all(("importance",), study.importance, study.decisions, "a decision")
        if len(study.decisions) < 2:
            yield Problem(("importance",), "Weights need two or more decisions. Remove them.")


def _sides(place: Place, decision: Decision, outcome: Outcome) -> Problems:
    what, levels = f"an outcome of `type: {outcome.type}`", outcome.levels
    if not outcome.has_levels:
        yield from only_for(place, decision, [], ["positive", "against"], what)
        return
    problems = [*only_for(place, decision, ["positive"], [], what)]
    positive, against = decision.positive or [], decision.against or []
    problems += unknown((*place, "positive"), positive, levels, "a level")
    problems += unknown((*place, "against"), against, levels, "a level")
    problems += repeated(place, [*positive, *against])
    if problems:
        yield from problems if levels else ()
        return
    ones = [levels.index(level) for level in positive]
    others = [i for i, level in enumerate(levels) if level in (against or levels) and i not in ones]
    if not others or decision.against == []:
        yield Problem((*place, "positive"), "Leave at least one level to set these against.")
    elif outcome.type == "ordinal" and min(ones) < max(others) and max(ones) > min(others):
        yield Problem(
            (*place, "positive"),
            "For an ordinal outcome, every positive level must lie on one side of every level "
            "that it is set against, or a more severe case would count as a false positive. Add "
            "the levels beyond it, or name the others in `against`.",
        )


def _distribution(place: Place, given: Distribution) -> Problems:
    if (
        sum(kind is not None for kind in (given.uniform, given.normal, given.beta, given.points))
        != 1
    ):
        yield Problem(place, "Give exactly one of `uniform`, `normal`, `beta` and `points`.")
    elif given.beta and given.beta[1] <= 1:
        yield Problem(place, "The second shape must be above 1, or the mean odds are infinite.")
    elif given.normal and given.normal[1] >= 1:
        yield Problem(place, "Give the standard deviation as a probability: 0.025 for 2.5%.")
    elif _mass(given) < _LEAST_MASS:
        yield Problem(place, "Almost none of this distribution lies where it is cut to.")


def _mass(given: Distribution) -> float:
    low, high = given.within or (0, 1)
    if given.uniform:
        return min(high, given.uniform[1]) - max(low, given.uniform[0])
    if given.normal:
        below = NormalDist(*given.normal).cdf
        return below(min(high, 0.999)) - below(max(low, 0.001))
    if given.beta:
        from scipy.special import betainc  # Here, as most studies load without SciPy.

        return float(betainc(*given.beta, high) - betainc(*given.beta, low))
    return sum(low <= point <= high for point in given.points or [])
