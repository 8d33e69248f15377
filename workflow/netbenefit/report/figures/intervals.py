"""From rows of estimates to forest plots."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from netbenefit.report.figures import lines
from netbenefit.report.figures.looks import looks_of
from netbenefit.report.figures.marks import Axis, ForestRow, Interval, Key
from netbenefit.report.findings import Findings
from netbenefit.results.estimates import Estimate


def interval(findings: Findings, strategy: str, row: Estimate | None) -> Interval | None:
    if row is None or math.isnan(row.estimate):
        return None
    look = looks_of(findings.study)[strategy]
    prediction = (row.prediction_lower, row.prediction_upper)
    return Interval(strategy, look, row.estimate, (row.lower, row.upper), prediction)


def interval_keys(findings: Findings, strategies: Iterable[str]) -> list[Key]:
    return [Key(key.label, key.look, "interval") for key in lines.legend(findings, strategies)]


def fitted_axis(axis: Axis, rows: Sequence[ForestRow], column: int, *also: float) -> Axis:
    """`axis`, narrowed to the intervals. Its own limits cut off only their ends, never a point."""
    drawn = [each for row in rows if row.cells for each in row.cells[column] if each]
    points = [*also, *(each.estimate for each in drawn)]
    ends = np.clip([v for each in drawn for v in (*each.limits, *each.prediction)], *axis.limits)
    values = np.concatenate([points, ends])
    if axis.scale == "log":
        logs = np.log(values[values > 0])
        low, high = np.exp(lines.padded(logs.min(), logs.max()))
    else:
        low, high = lines.padded(np.nanmin(values), np.nanmax(values))
    return Axis(axis.label, (float(low), float(high)), axis.scale)
