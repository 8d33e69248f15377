"""audit/changes.md: each reported number that differs from the previous run's."""

import numpy as np
import pandas as pd

from netbenefit.report import numbers
from netbenefit.report.documents.markup import escaped
from netbenefit.report.findings import Findings
from netbenefit.results.estimates import COLUMNS, KEY, NAMES, Estimate, Estimates

_VALUES = COLUMNS[len(KEY) :]
_HEADER = ["Population", "Strategy", "Minus", "Decision", "Scenario", "Measure", "At", "Before", "Now"]
_INTRODUCTION = """\
# Changes since the previous run

Each row is a number in the text or tables, as the documents round it, with its interval. Names are
those of estimates.csv. Curves in the figures move with them, and are not listed point by point.
"""


def _as_reported(row: "pd.Series[object]", suffix: str) -> str:
    if pd.isna(row[f"status{suffix}"]):
        return "not reported"
    estimate = Estimate(*(row[name + suffix] for name in _VALUES))
    difference = bool(row["comparator"]) or " vs " in str(row["population"])
    text = numbers.estimate(str(row["metric"]), estimate, difference=difference)
    if row["metric"] == "prevalence" and not difference:
        text += f"; events {numbers.count(estimate.events)} of {numbers.count(estimate.n)}"
    return text


def changes_between(previous: Estimates, findings: Findings, reported: pd.DataFrame) -> str | None:
    """`reported` holds the keys of the rows that either run's documents gave. None if no estimate
    differs at all."""
    both = previous.table.merge(findings.estimates.table, "outer", KEY, suffixes=("_before", "_now"))
    limits = [[f"{name}_{run}" for name in _VALUES[:3]] for run in ("before", "now")]
    if np.allclose(both[limits[0]], both[limits[1]], rtol=0, atol=1e-12, equal_nan=True):
        return None
    lines = []
    for _, row in reported.merge(both, "inner", KEY).iterrows():
        before, now = _as_reported(row, "_before"), _as_reported(row, "_now")
        if before != now:
            at = "" if pd.isna(row["x"]) else numbers.exact(row["x"])
            names = [*row[NAMES[:-1]], numbers.metric_name(row["metric"])]
            lines.append([*map(escaped, names), at, before, now])
    if not lines:
        return f"{_INTRODUCTION}\nSome estimates changed, but none by enough to show when rounded.\n"
    table = [_HEADER, ["---"] * len(_HEADER), *lines]
    return _INTRODUCTION + "".join(f"\n| {' | '.join(line)} |" for line in table) + "\n"
