"""Who was analysed, and what happened to them."""

from netbenefit.report import numbers
from netbenefit.report.findings import Findings
from netbenefit.report.labels import listed
from netbenefit.report.prose.phrases import quoted, sentence
from netbenefit.report.wording import exclusion_in_words


def flow(findings: Findings) -> list[str]:
    found, unit = findings.description.flow, findings.labels.unit
    read, said = numbers.counted(found.read, findings.labels.simulated + unit), []
    if before := sum(findings.study.data.excluded_before.values()):
        considered = numbers.counted(found.read + before, unit)
        verb = "was" if before == 1 else "were"
        said.append(
            f"Of {considered} considered, {numbers.count(before)} {verb} excluded before the data "
            "file was made."
        )
    steps = [step for step in found.exclusions if step.count]
    if steps:
        reasons = "; ".join(
            f"{exclusion_in_words(findings.study, step)}, {numbers.count(step.count)}"
            for step in steps
        )
        lost = numbers.count(found.read - found.analysed)
        said.append(f"The data held {read}, of whom we analysed {numbers.count(found.analysed)}.")
        said.append(f"We left out {lost} ({reasons}).")
    else:
        said.append(f"The data held {read}, and we analysed them all.")
    if found.clusters:
        said.append(f"They came from {numbers.counted(found.clusters, 'cluster')}.")
    for count in found.unmatched_predictions.values():
        rows = numbers.counted(count, "row")
        said.append(f"In a file of predictions, {rows} matched no {unit} of the cohort.")
    return said


def events(findings: Findings, among: str = "") -> str:
    """A sentence with the numbers of patients and events. `among` stands for the patients."""
    found, labels, outcome = findings.description.flow, findings.labels, findings.study.outcome
    size = numbers.counted(found.analysed, labels.simulated + labels.unit)
    mean = " on average over the imputations" * bool(found.imputations)
    if outcome.has_levels:
        shares = listed(
            f"“{labels.level(level)}” in {numbers.count_and_share(count, found.analysed)}"
            for level, count in found.by_outcome.items()
        )
        return f"Among {among or size}, {labels.outcome()} was{mean} {shares}."
    count = found.by_outcome["event"]
    if outcome.type == "survival":
        risk = quoted(findings, "prevalence", findings.size(next(iter(findings.study.decisions))))
        return (
            f"Among {among or size}, {labels.outcome()} was observed{labels.within()} in "
            f"{numbers.count(count)}{mean}, for a cumulative incidence of {risk}."
        )
    if outcome.prevalence:
        return (
            f"The case-control sample had {size}, of whom {numbers.count(count)} had "
            f"{labels.outcome()}{mean}; estimates assume a prevalence of "
            f"{numbers.threshold(outcome.prevalence)}."
        )
    share = numbers.count_and_share(count, found.analysed)
    return f"Among {among or size}, {share} had {labels.outcome()}{mean}."


def follow_up(findings: Findings) -> list[str]:
    if (found := findings.summaries.follow_up) is None:
        return []
    lower, median, upper = (None if q is None else numbers.significant(q) for q in found.quartiles)
    quartiles = f" (quartiles {lower} and {upper})" if upper else ""
    length = (
        f"was {median} {findings.study.outcome.unit}{quartiles}" if median else "was not reached"
    )
    competing = f"{numbers.count(found.competing)} had a competing event, "
    return [
        f"Median follow-up, by the reverse Kaplan–Meier method, {length}.",
        sentence(
            f"before {findings.labels.horizon()}, "
            f"{competing * bool(findings.study.outcome.competing)}"
            f"{numbers.count(found.censored)} {'was' if found.censored == 1 else 'were'} censored, "
            f"and {numbers.count(found.at_risk)} remained at risk at that time"
        ),
    ]


def participants(findings: Findings) -> list[str]:
    return [*flow(findings), events(findings, "those analysed"), *follow_up(findings)]
