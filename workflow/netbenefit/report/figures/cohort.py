"""The flow of patients, and their cumulative incidence by risk group."""

import numpy as np

from netbenefit.report import notes, numbers
from netbenefit.report.figures import lines
from netbenefit.report.figures.marks import (
    Axis,
    Box,
    Counts,
    Flowchart,
    Key,
    Look,
    Page,
    Panel,
    Series,
)
from netbenefit.report.figures.paging import grids
from netbenefit.report.findings import Findings
from netbenefit.report.labels import capitalised
from netbenefit.report.wording import exclusion_in_words
from netbenefit.results.summaries import Incidence

# Greys, as colours stand for models. Darker is a higher risk.
_LOW, _MIDDLE, _HIGH = Look("#8C8C8C", (1, 1.1)), Look("#5E5E5E", (4, 1.5)), Look("#111111")
_GROUP_LOOKS = dict.fromkeys(("lowest", "lower", "negative"), _LOW) | {"middle": _MIDDLE}
_MOST_OUTCOME_BOXES = 5


def flow(findings: Findings) -> list[Page]:
    study, labels, found = findings.study, findings.labels, findings.description.flow
    before = study.data.excluded_before
    stages, exclusions = [Box("In the data file", numbers.counted(found.read, labels.unit))], []

    def exclude(items: list[tuple[str, int]], heading: str) -> None:
        total = numbers.count(sum(count for _, count in items))
        worded = [(capitalised(reason), numbers.count(count)) for reason, count in items]
        heading += f": {total}"
        exclusions.append(Box(heading, items=worded) if worded[1:] else Box(heading, worded[0][0]))

    if before:
        considered = numbers.counted(found.read + sum(before.values()), labels.unit)
        stages.insert(0, Box("Considered", considered))
        exclude(list(before.items()), "Excluded beforehand")
    remaining = found.read
    for by_criteria in (True, False):
        steps = [s for s in found.exclusions if (s.criterion is not None) == by_criteria]
        if steps:
            items = [(exclusion_in_words(study, step), step.count) for step in steps]
            exclude(items, "Excluded" if by_criteria else "Left out")
            remaining -= sum(step.count for step in steps)
            stages.append(Box("Eligible", numbers.counted(remaining, labels.unit)))
    size = numbers.counted(found.analysed, labels.unit)
    size += f" in {numbers.counted(found.clusters, 'cluster')}" if found.clusters else ""
    stages[-1] = Box("Analysed" if found.exclusions else "In the data file, and analysed", size)
    counts = [
        (labels.status(key), numbers.count_and_share(count, found.analysed))
        for key, count in found.by_outcome.items()
    ]
    few = len(counts) <= _MOST_OUTCOME_BOXES
    outcomes = [Box(*each) for each in counts] if few else [Box("Outcome", items=counts)]
    said = [
        f"The last row gives the status at {labels.horizon()}." * bool(labels.horizon()),
        "Outcomes are means over the imputations, rounded." * bool(found.imputations),
    ]
    title = f"Flow through the study of {labels.outcome()}{labels.within()}"
    alt = f"Flow chart. Of {numbers.count(found.read)} in the data file, {size} were analysed."
    return [Page(Flowchart(stages, exclusions, outcomes), title, said, alt)]


def _series(curves: Incidence) -> list[Series]:
    return [
        Series(
            group.name,
            _GROUP_LOOKS.get(group.name, _HIGH),
            np.array(curves.times),
            np.array(group.incidence, dtype=float),
            "steps",
        )
        for group in curves.groups
    ]


def incidence(findings: Findings) -> list[Page]:
    shown = [curves for curves in findings.summaries.incidence if curves.groups]
    if not shown:
        return []
    drawn = [series for curves in shown for series in _series(curves)]
    y = Axis("Cumulative incidence", (0, min(1.08 * lines.extent(drawn, 0.01)[1], 1)), "percent")
    unit = str(findings.study.outcome.unit).capitalize()
    panels = [
        Panel(
            findings.labels.strategy(curves.model),
            "",
            Axis(f"{unit} of follow-up", (0, curves.times[-1]), ticks=curves.at_risk_times),
            y,
            _series(curves),
            counts=Counts(
                "Number at risk",
                [
                    (g.name.capitalize(), [*map(numbers.count, g.at_risk)])
                    for g in curves.groups[::-1]
                ],
            ),
        )
        for curves in shown
    ]
    names: dict[Look, dict[str, None]] = {_HIGH: {}, _MIDDLE: {}, _LOW: {}}
    for series in drawn:
        names[series.look][series.name] = None
    keys = [Key(" or ".join(group).capitalize(), look) for look, group in names.items() if group]
    method = "Aalen–Johansen" if findings.study.outcome.competing else "one minus Kaplan–Meier"
    said = [
        f"Curves are {method} estimates at 60 equal steps of time.",
        "Groups are thirds of each model’s predictions, as far as ties allow."
        * bool(findings.giving("risk", "ranking")),
    ]
    title = f"Cumulative incidence by risk group {notes.subject(findings)}"
    alt = "Cumulative incidence against time in each risk group, with the numbers at risk."
    return [Page(grid, title, said, alt) for grid in grids([[panel] for panel in panels], keys)]
