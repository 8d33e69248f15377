"""How the integrated measure depends on the importance given to each decision."""

import math
from dataclasses import replace

import numpy as np

from netbenefit.report import notes
from netbenefit.report.figures import lines
from netbenefit.report.figures.intervals import fitted_axis, interval, interval_keys
from netbenefit.report.figures.looks import DIAGONAL, INK
from netbenefit.report.figures.marks import (
    Axis,
    Chart,
    Forest,
    ForestRow,
    Key,
    Look,
    Page,
    Panel,
    Series,
)
from netbenefit.report.figures.paging import forests, grids
from netbenefit.report.findings import Findings
from netbenefit.report.wording import importance_ratio
from netbenefit.study.strategies import BEST_DEFAULT

_STATED = Look(INK, (1, 1.6), 0.9)


def _against_weight(findings: Findings, strategies: list[str]) -> list[Chart]:
    study, labels, banded = findings.study, findings.labels, lines.banded(findings)
    first = next(iter(study.decisions))
    weights = study.importance or {}
    by_scenario = {
        scenario: [
            lines.line(findings, "iwauc_snb", s, "", (0, 1), band=s in banded, scenario=scenario)
            for s in strategies
        ]
        for scenario in study.all_scenarios
    }
    limits = lines.padded(*lines.extent([s for each in by_scenario.values() for s in each], 0))
    marks = [
        Series("weight", look, np.array([weight, weight]), np.array(limits))
        for weight, look in ((0.5, DIAGONAL), (weights[first] / sum(weights.values()), _STATED))
    ]
    x = Axis(f"Weight on {labels.about(first)}", (0, 1))
    y = Axis("Integrated weighted area", limits, "percent")
    panels = [
        [Panel(f"{labels.scenario(scenario)} scenario", "", x, y, [*marks, *series])]
        for scenario, series in by_scenario.items()
    ]
    keys = [
        *lines.legend(findings, strategies),
        Key("Equal weights", DIAGONAL),
        Key(f"Stated weights ({importance_ratio(study)})", _STATED),
    ]
    return [*grids(panels, keys)]


def _by_scenario(findings: Findings, strategies: list[str]) -> list[Chart]:
    rows = []
    for scenario in findings.study.all_scenarios:
        rows.append(ForestRow(f"{findings.labels.scenario(scenario)} scenario", heading=True))
        for name in strategies:
            area, share = (
                interval(findings, name, findings.estimates.get(metric, name, scenario=scenario))
                for metric in ("iwauc_snb", "p_preferred")
            )
            bar = share and replace(share, shape="bar")
            rows.append(ForestRow(findings.labels.strategy(name), cells=[[area], [bar]]))
    areas = fitted_axis(Axis("Integrated weighted area", (-math.inf, 1), "percent"), rows, 0, 0)
    shares = Axis("Share of weights under which it leads", (0, 1), "percent")
    return [*forests(Forest(rows, [areas, shares], [0, None], interval_keys(findings, [])))]


def importance(findings: Findings) -> list[Page]:
    study = findings.study
    if not study.importance:
        return []
    strategies = [*findings.treating, BEST_DEFAULT]
    if len(study.decisions) == 2:
        charts = _against_weight(findings, strategies)
        said = [
            f"The rest of the weight is on {findings.labels.about([*study.decisions][1])}.",
            "Where two lines cross, the order of those strategies depends on this judgement.",
            lines.bands_note(findings) * bool(lines.banded(findings)),
        ]
        alt = "The integrated area of each strategy against the importance weight, by scenario."
    else:
        charts = _by_scenario(findings, strategies)
        said = [
            f"Left: the area at the stated importance, {importance_ratio(study)}.",
            notes.intervals(findings),
            "Right: the share of the Dirichlet distribution of weights under which it is highest.",
        ]
        alt = "Each strategy’s integrated area, and how often it leads, by scenario."
    title = f"The integrated weighted area and the importance weights {notes.subject(findings)}"
    said += [notes.BEST_DEFAULT, notes.updated(findings)]
    return [Page(chart, title, said, alt) for chart in charts]
