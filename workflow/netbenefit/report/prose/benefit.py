"""What a strategy does at one threshold, in patients, and on average over the range."""

import math

from netbenefit.report import numbers
from netbenefit.report.findings import Findings
from netbenefit.report.labels import listed
from netbenefit.report.prose.phrases import includes, known, quoted, ranked, sentence, varied
from netbenefit.study.strategies import BEST_DEFAULT, TREAT_ALL


def _meaning(x: float) -> str:
    ratio = numbers.odds(x).removeprefix("1:").removesuffix(":1")
    if ratio == "1":
        return "finding one case is worth one unneeded intervention"
    if x < 0.5:
        return f"finding one case is worth {ratio} unneeded interventions"
    return f"one unneeded intervention is as bad as missing {ratio} cases"


def _in_patients(findings: Findings, name: str, decision: str, x: float) -> list[str]:
    metrics = ("share_positive", "share_found", "interventions_avoided", "others_flagged")
    rows = known({metric: findings.estimates.get(metric, name, decision, x) for metric in metrics})
    label, unit = findings.labels.in_text(name), findings.labels.unit
    if others := rows.get("others_flagged"):
        return [
            f"This net benefit is conditional on the outcome, which is not known when the decision "
            f"is made: of the {numbers.counted(others.n, unit)} with any other level, {label} "
            f"would also flag {numbers.count(others.estimate)}."
        ]
    positive, found, avoided = (rows[metric].estimate for metric in metrics[:3])
    each = numbers.per_thousand
    cases = f"{each(found)} of {each(findings.size(decision).estimate)} cases"
    if findings.study.outcome.type == "survival":  # Its two estimates need not agree.
        cases = f"an estimated {each(found)} cases"
    net = f"a net {each(abs(avoided))} {'fewer' if avoided >= 0 else 'more'} interventions"
    costs = "the cases missed" + " and the harm of using it" * bool(findings.harm(name, decision))
    return [
        f"Per 1,000 {unit}s, acting on it would treat {each(positive)}, leave "
        f"{each(1 - positive)} untreated, and find {cases}.",
        f"Allowing for {costs}, that amounts to {net} than treating all." * (positive < 1),
    ]


def worked_threshold(findings: Findings, decision: str) -> list[str]:
    get, x = findings.estimates.get, findings.featured_threshold(decision)
    said = [f"A threshold of {numbers.threshold(x)} means that {_meaning(x)}."]
    order = ranked({name: get("net_benefit", name, decision, x) for name in findings.as_given})
    if not order:
        return said
    name, label = order[0], findings.labels.in_text(order[0])
    own, everyone = (get("net_benefit", each, decision, x) for each in (name, TREAT_ALL))
    gain = get("net_benefit", name, decision, x, comparator=BEST_DEFAULT)
    among = "those evaluated" + " as given" * bool(findings.study.updating)
    best = f", the {'higher' if len(order) == 2 else 'highest'} of {among}," * bool(order[1:])
    said.append(
        f"There the net benefit of {label}{best} was {quoted(findings, 'net_benefit', own)}, "
        f"against {numbers.estimate('net_benefit', everyone, interval=False)} for treating all and "
        "0 for treating none."
    )
    said += _in_patients(findings, name, decision, x)
    difference = (
        f"Its difference from the best default was {quoted(findings, 'net_benefit', gain, True)}"
    )
    harm = findings.harm(name, decision)
    if gain and gain.estimate > 0 and not findings.study.is_conditional(decision):
        needed = numbers.counted(
            math.ceil(round(1 / (gain.estimate + harm), 9)), findings.labels.unit
        )
        difference += f": one more net true positive for every {needed} assessed"
        difference += ", before the harm of using it" * bool(harm)
    return [*said, difference + "."]


def mean_gain(findings: Findings, decision: str) -> str:
    alone = len(findings.strategies) == 1
    rows = {
        f"for {findings.labels.in_text(name)}" * (not alone): findings.gain(name, decision)
        for name in findings.as_given
    }
    values = varied(findings, "wauc_nb", rows, difference=True)
    kind = "conditional " * findings.study.is_conditional(decision)
    return f"averaged over the range, the gain in {kind}net benefit over the best default {values}"


def closest_pair(findings: Findings, metric: str, target: str) -> list[str]:
    """The gap between the two best strategies, under uniform thresholds."""
    get = findings.estimates.get
    order = ranked({s: get(metric, s, target, scenario="uniform") for s in findings.as_given})
    gap = order[1:] and get(metric, order[0], target, scenario="uniform", comparator=order[1])
    if not gap:
        return []
    first, second = map(findings.labels.in_text, order[:2])
    if gap.estimate == 0:
        return [sentence(f"{first} and {second} were level")]
    unsettled = ", an interval that includes zero" * includes(gap, 0)
    return [sentence(f"{first} led {second} by {quoted(findings, metric, gap, True)}{unsettled}")]


def average(findings: Findings, decision: str) -> list[str]:
    return [sentence(mean_gain(findings, decision)), *closest_pair(findings, "wauc_nb", decision)]


def skipped_actions(findings: Findings) -> list[str]:
    tables = [table for table in findings.summaries.actions if len(table.decisions) > 1]
    if not tables:
        return []
    unit, start = findings.labels.unit, "With each threshold in the middle of its range,"
    counts = [
        f"{numbers.counted(table.skipping, unit)} under {findings.labels.in_text(table.model)}"
        for table in tables
        if table.skipping
    ]
    if not counts:
        return [f"{start} no {unit} triggered a stronger action without the milder ones."]
    return [
        f"{start} a stronger action was triggered without a milder one in {listed(counts)}.",
        "This can happen when the milder action has the higher threshold, and a protocol must say "
        "what to do then.",
    ]
