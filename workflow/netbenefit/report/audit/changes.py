"""audit/changes.md: each reported number that differs from the previous run's."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from netbenefit.report import numbers
from netbenefit.report.documents.markup import escaped
from netbenefit.results.estimates import (
    COLUMNS,
    KEY,
    NAMES,
    Estimate,
    Estimates,
    names_of,
    six_digits,
)

_VALUES = COLUMNS[len(KEY) :]
_HEADER = [
    "Population",
    "Strategy",
    "Minus",
    "Decision",
    "Scenario",
    "Measure",
    "At",
    "Before",
    "Now",
]
_INTRODUCTION = """\
# Changes since the previous run

Each row is a number in the text or tables, as the documents round it, with its interval. Names are
those of estimates.csv. Curves in the figures move with them, and are not listed point by point.
"""


@dataclass(frozen=True)
class NotingEstimates(Estimates):
    """Notes each row that the tables and text ask for, as those are the numbers reported."""

    asked: dict[tuple[object, ...], None] = field(default_factory=dict)

    def get(
        self, metric: str, model: str = "", target: str = "", x: float | None = None, **key: str
    ) -> Estimate | None:
        self.asked[*names_of(metric, model, target, **key), x and six_digits(x)] = None
        return super().get(metric, model, target, x, **key)


def _gone(previous: Estimates, current: Estimates) -> str:
    columns = ("population", "model", "target", "scenario")
    gone = [n for c in columns for n in sorted({*previous.table[c]} - {*current.table[c], ""})]
    return f"\nNo longer reported at all: {escaped('; '.join(gone))}.\n" if gone else ""


def _as_reported(row: "pd.Series[Any]", suffix: str) -> str:
    if pd.isna(row[f"status{suffix}"]):
        return "not reported"
    estimate = Estimate(*(row[name + suffix] for name in _VALUES))
    difference = bool(row["comparator"]) or " vs " in str(row["population"])
    text = numbers.estimate(str(row["metric"]), estimate, difference=difference)
    if row["metric"] == "prevalence" and not difference:
        text += f"; events {numbers.count(estimate.events)} of {numbers.count(estimate.n)}"
    return text


def changes_between(previous: Estimates, current: Estimates, asked: list[list[Any]]) -> str | None:
    """`asked` holds the keys of the rows that the documents give. None if no estimate differs."""
    reported = pd.DataFrame(asked, columns=KEY).astype(current.table.dtypes[KEY].to_dict())
    both = previous.table.merge(current.table, "outer", KEY, suffixes=("_before", "_now"))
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
    start = _INTRODUCTION + _gone(previous, current)
    if not lines:
        return f"{start}\nNo number that is still reported changed by enough to show.\n"
    table = [_HEADER, ["---"] * len(_HEADER), *lines]
    return start + "".join(f"\n| {' | '.join(line)} |" for line in table) + "\n"
