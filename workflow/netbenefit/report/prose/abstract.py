"""The abstract's results: the few sentences that a reader needs most."""

from netbenefit.report.findings import Findings
from netbenefit.report.prose import areas, benefit, cohort, leaders, performance
from netbenefit.report.prose.cautions import grave_cautions
from netbenefit.report.prose.phrases import opening, said_of, sentence

_MOST_DECISIONS = 2


def _accuracy(findings: Findings, target: str) -> list[str]:
    if not findings.giving("risk", "ranking"):
        rule = findings.giving("verdict")[0]
        return [performance.rule_accuracy(findings, rule, target)]
    said = [performance.auroc(findings, target)]
    if findings.giving("risk") and len(findings.study.decisions) == 1:
        return [*said, performance.calibration_measures(findings, target)]
    faults = {
        name: performance.miscalibration(findings, name, target) for name in findings.giving("risk")
    }
    return said + said_of(findings, faults)


def performance_in_brief(findings: Findings) -> list[str]:
    said: list[str] = []
    decisions = findings.study.decisions
    for decision in decisions:
        parts = _accuracy(findings, decision) if decision in findings.distinct_events else []
        parts = parts[: 1 if len(decisions) > _MOST_DECISIONS else None]
        if findings.as_given and len(decisions) <= _MOST_DECISIONS:
            parts.append(leaders.headline(findings, decision))
        if findings.as_given and not findings.study.importance:
            parts.append(benefit.mean_gain(findings, decision))
        if parts:
            said += map(sentence, [opening(findings, decision) + parts[0], *parts[1:]])
        said += leaders.harms(findings, decision) if len(decisions) <= _MOST_DECISIONS else []
    said += leaders.harms_in_brief(findings) if len(decisions) > _MOST_DECISIONS else []
    if findings.study.importance and findings.as_given:
        said.append(areas.integrated_values(findings))
    return said


def results(findings: Findings) -> list[str]:
    return [cohort.events(findings), *performance_in_brief(findings), *grave_cautions(findings)]
