"""Subgroups, centres, and each model on its own patients."""

from netbenefit.report import numbers
from netbenefit.report.findings import Findings
from netbenefit.report.labels import listed
from netbenefit.report.prose.phrases import (
    by_phrase,
    clauses,
    includes,
    known,
    opening,
    quoted,
    ranked,
    said_of,
    sentence,
    varied,
)

_COMPARED = ("auroc", "oe_ratio", "calibration_slope", "sensitivity", "specificity", "gain")


def _words(measure: str) -> str:
    return "gain in net benefit" if measure == "gain" else numbers.metric_name(measure)


def _featured(findings: Findings, decision: str) -> str:
    """The strategy with the most net benefit, which the text follows through the groups."""
    order = ranked({name: findings.gain(name, decision) for name in findings.as_given})
    return (order or [findings.strategies[0].name])[0]


def _differences(findings: Findings, name: str, decision: str, column: str) -> str:
    largest = findings.summaries.references[column]
    rows = {
        (level, measure): findings.measure(measure, name, decision, f"{population} vs {largest}")
        for level, population in findings.groups(column).items()
        for measure in _COMPARED
    }
    compared = {key: row for key, row in rows.items() if row and row.has_interval}
    apart: dict[str, list[str]] = {}
    for (level, measure), row in compared.items():
        if not includes(row, 0):
            apart.setdefault(level, []).append(
                f"a {'higher' if row.estimate > 0 else 'lower'} {_words(measure)}"
            )
    if not apart:
        return (
            "Its differences from the largest group all have intervals that include zero."
            * bool(compared)
        )
    parts = [f"the group “{level}” had {listed(words)}" for level, words in apart.items()]
    return (
        f"Compared with the largest group (“{largest}”), {clauses(parts)}; the intervals of these "
        "differences exclude zero."
    )


def _without_gain(findings: Findings, decision: str, groups: dict[str, str]) -> list[str]:
    phrases = {}
    for name in findings.as_given:
        gains = known({label: findings.gain(name, decision, p) for label, p in groups.items()})
        lacking = [label for label, row in gains.items() if row.estimate <= 0]
        if len(lacking) in (0, len(gains)):
            verb = (
                "no better than the best default in any"
                if lacking
                else "better than the best default in every"
            )
            phrases[name] = f"did {verb} subgroup with an estimate" * bool(gains)
        else:
            phrases[name] = f"did no better than the best default in {listed(lacking)}"
    return [f"On average over the range, {clause}." for clause in said_of(findings, phrases)]


def _unassessed(findings: Findings, decision: str, groups: dict[str, str]) -> list[str]:
    reasons = by_phrase({label: findings.unassessed(decision, p) for label, p in groups.items()})
    return [
        f"There is no estimate for {listed(labels)} ({why})."
        for why, labels in reasons.items()
        if why
    ]


def subgroups(findings: Findings, decision: str) -> list[str]:
    name, said = _featured(findings, decision), []
    groups: dict[str, str] = {}
    measure = "sensitivity" if findings.strategy(name).gives == "verdict" else "auroc"
    for index, column in enumerate(findings.study.subgroups):
        label, levels = findings.labels.column(column, in_text=True), findings.groups(column)
        groups |= {f"{label} “{level}”": population for level, population in levels.items()}
        rows = known(
            {f"for “{k}”": findings.measure(measure, name, decision, p) for k, p in levels.items()}
        )
        if rows:
            start = opening(findings, decision) * (index == 0)
            whose = f"the {_words(measure)} of {findings.labels.in_text(name)}"
            said.append(sentence(f"{start}by {label}, {whose} {varied(findings, measure, rows)}"))
            said.append(_differences(findings, name, decision, column))
    return [
        *said,
        *_without_gain(findings, decision, groups),
        *_unassessed(findings, decision, groups),
    ]


def _pooled(findings: Findings, name: str, decision: str) -> list[str]:
    metrics = ("auroc", "oe_ratio", "calibration_slope")
    rows = known(
        {m: findings.estimates.get(m, name, decision, population="pooled") for m in metrics}
    )
    parts = []
    for metric, row in rows.items():
        ends = numbers.written(metric, row.prediction_lower, row.prediction_upper)
        value = quoted(findings, metric, row)
        if numbers.NOT_ESTIMABLE not in ends:
            value = f"{value.removesuffix(')')}; prediction interval {' to '.join(ends)})"
        parts.append(f"{numbers.metric_name(metric)} was {value}")
    whose = f"For {findings.labels.in_text(name)}, the pooled "
    return (
        [f"{whose}{clauses([parts[0], *('the ' + part for part in parts[1:])])}."] if parts else []
    )


def centres(findings: Findings, decision: str) -> list[str]:
    groups = findings.groups(findings.study.data.centre or "")
    reasons = by_phrase({level: findings.unassessed(decision, p) for level, p in groups.items()})
    enough = numbers.count(len(reasons.pop("", [])))
    why = (
        listed(f"{reason} in {len(levels)}" for reason, levels in reasons.items())
        if reasons
        else ""
    )
    start = f"{opening(findings, decision)}of {numbers.counted(len(groups), 'centre')}"
    said = [sentence(f"{start}, {enough} could be assessed" + f" ({why})" * bool(why))]
    for name in findings.giving("risk", "ranking"):
        said += _pooled(findings, name, decision)
    counts = []
    for name in findings.as_given:
        above, assessed = (
            findings.estimates.get(m, name, decision, scenario="uniform", population="pooled")
            for m in ("centres_above_defaults", "centres_assessed")
        )
        if above and assessed and assessed.estimate:
            out_of = (
                f"{numbers.count(above.estimate)} of {numbers.counted(assessed.estimate, 'centre')}"
            )
            counts.append(f"{out_of} for {findings.labels.in_text(name)}")
    if counts:
        said.append(
            "Mean net benefit over the range exceeded that of the best default in "
            f"{listed(counts)}."
        )
    return said


def available(findings: Findings) -> list[str]:
    unit, said = findings.labels.unit, []
    for model, loss in findings.losses.items():
        label = findings.labels.in_text(model)
        said.append(
            f"The common comparison left out {numbers.percent(loss)} of the {unit}s that {label} "
            "scored."
        )
        own = [s for s in findings.as_given if findings.strategy(s).model == model]
        for decision in findings.study.decisions if findings.loses_many and own else ():
            gains = [findings.gain(own[0], decision, p) for p in (f"available={model}", "all")]
            whose = (
                "its gain" if own[0] == model else f"the gain of {findings.labels.in_text(own[0])}"
            )
            said.append(
                sentence(
                    f"{opening(findings, decision)}{whose} in net benefit over the best default "
                    f"was {quoted(findings, 'wauc_nb', gains[0], True)} on all of them, and "
                    f"{numbers.estimate('wauc_nb', gains[1], difference=True)} on the common set"
                )
            )
    return said
