"""Which strategy has the highest net benefit at which thresholds, and which do harm."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import cast

import pandas as pd

from netbenefit.report import numbers
from netbenefit.report.findings import Findings
from netbenefit.report.labels import listed
from netbenefit.report.prose.phrases import (
    MOST_LISTED,
    clauses,
    said_of,
    sentence,
    strategies,
    where,
)
from netbenefit.report.wording import span
from netbenefit.study.strategies import TREAT_ALL, TREAT_NONE

_DEFAULTS = [TREAT_NONE, TREAT_ALL]
_CLOSE = 0.025
"""As a share of a perfect model's net benefit."""


@dataclass(frozen=True)
class Lead:
    """A stretch of thresholds, and the strategies that are highest in it."""

    names: list[str]
    thresholds: list[float]


@dataclass(frozen=True)
class Curves:
    """One decision's net benefit over its range."""

    findings: Findings
    decision: str

    @cached_property
    def table(self) -> pd.DataFrame:
        """Thresholds by strategies, rounded so that equal curves are equal."""
        rows = {
            name: self.findings.estimates.rows("net_benefit", name, self.decision)
            for name in [*_DEFAULTS, *self.findings.as_given]
        }
        table = pd.DataFrame({name: r.set_index("x")["estimate"] for name, r in rows.items()})
        low, high = self.findings.study.decisions[self.decision].range
        return table[(table.index >= low) & (table.index <= high)].round(10)

    def where(self, holds: "pd.Series[bool]") -> str:
        return where([*self.table.index], [*holds])

    @cached_property
    def leads(self) -> list[Lead]:
        """In order. A model that only ties with a default adds nothing to it."""
        leaders = {}
        for x, row in self.table.iterrows():
            tied = [str(name) for name, value in row.items() if value == row.max()]
            leaders[cast(float, x)] = tied[:1] if tied[0] in _DEFAULTS else tied
        leads = [Lead(names, [*run]) for names, run in groupby(leaders, leaders.__getitem__)]
        if len(leads) <= MOST_LISTED:
            return leads
        # Curves that weave around each other are told as one stretch, while they stay close.
        close = _CLOSE * self.findings.size(self.decision).estimate
        merged = leads[:1]
        for before, lead in pairwise(leads):
            names = [name for name in self.table.columns if name in merged[-1].names + lead.names]
            both = Lead(names, merged[-1].thresholds + lead.thresholds)
            brief = max(len(before.thresholds), len(lead.thresholds)) < len(leaders) / 4
            merged[-1:] = [both] if brief and self.spread(both) <= close else [merged[-1], lead]
        return merged

    def spread(self, lead: Lead) -> float:
        part = self.table.reindex(lead.thresholds, columns=lead.names)
        return float((part.max(axis=1) - part.min(axis=1)).max())


def _leading(curves: Curves) -> str:
    kind = "estimable " * bool(curves.table.isna().to_numpy().any())
    kind += "conditional " * curves.findings.study.is_conditional(curves.decision)
    by_names: dict[tuple[str, ...], list[float]] = {}
    for lead in curves.leads:
        by_names.setdefault(tuple(lead.names), []).extend(lead.thresholds)
    parts: list[str] = []
    for names, thresholds in by_names.items():
        verb = "shared " if names[1:] else "had "
        verb += "it" if parts else f"the highest {kind}net benefit"
        if apart := curves.spread(Lead([*names], thresholds)):
            step = 10.0 ** math.floor(math.log10(apart))
            verb += f", to within {numbers.exact(math.ceil(round(apart / step, 6)) * step)},"
        at = where([*curves.table.index], [x in thresholds for x in curves.table.index])
        parts.append(f"{strategies(curves.findings, names)} {verb} {at}")
    return clauses(parts)


def _crossings(curves: Curves) -> list[str]:
    between = [
        f"between {numbers.threshold(a.thresholds[-1])} and {numbers.threshold(b.thresholds[0])}"
        for a, b in pairwise(curves.leads)
    ]
    if len(between) > MOST_LISTED:
        return [f"The lead changed {numbers.spelled(len(between), 'time')}."]
    verb = "crossed or met" if any(lead.names[1:] for lead in curves.leads) else "crossed"
    return [f"The highest curves {verb} {listed(between)}."] if between else []


def _against_defaults(curves: Curves, name: str) -> str:
    table = curves.table
    own, best = table[name], table[_DEFAULTS].max(axis=1)
    if own.isna().all():
        return ""
    parts = ["did not do better than the best default at any threshold"]
    if (own > best).any():
        parts = [f"did better than both default strategies {curves.where(own > best)}"]
    return clauses(parts + _harms(curves, name))


def _harms(curves: Curves, name: str) -> list[str]:
    return [
        f"did worse than {curves.findings.labels.in_text(default)} {curves.where(worse)}"
        for default in (TREAT_ALL, TREAT_NONE)
        if (worse := curves.table[name] < curves.table[default]).any()
    ]


def _gaps(curves: Curves) -> list[str]:
    findings, said = curves.findings, []
    for name in findings.as_given:
        if (missing := curves.table[name].isna()).any():
            row = findings.estimates.get(
                "net_benefit", name, curves.decision, curves.table.index[missing][0]
            )
            said.append(
                f"The net benefit of {findings.labels.in_text(name)} was not estimable "
                f"{curves.where(missing)}, because {row and row.status}."
            )
    return said


def headline(findings: Findings, decision: str) -> str:
    """Where each strategy leads, without a capital or a full stop."""
    across = span(*findings.study.decisions[decision].range)
    leading = _leading(Curves(findings, decision)).replace("throughout the range", "throughout")
    before = " and before any updating" * bool(findings.study.updating)
    return f"over thresholds of {across}{before}, {leading}"


def harms(findings: Findings, decision: str) -> list[str]:
    curves = Curves(findings, decision)
    phrases = {name: clauses(_harms(curves, name)) for name in findings.as_given}
    return [*map(sentence, said_of(findings, phrases))]


def harms_in_brief(findings: Findings) -> list[str]:
    """One sentence for all decisions."""
    curves = [Curves(findings, decision) for decision in findings.study.decisions]
    names = [name for name in findings.as_given if any(_harms(each, name) for each in curves)]
    worse = "did worse than treating all or treating none at some thresholds"
    return [sentence(f"{strategies(findings, names)} {worse}")] if names else []


def against_defaults(findings: Findings, decision: str) -> list[str]:
    curves = Curves(findings, decision)
    phrases = {name: _against_defaults(curves, name) for name in findings.as_given}
    return [*map(sentence, said_of(findings, phrases)), *_gaps(curves)]


def ranking(findings: Findings, decision: str) -> list[str]:
    crossings = _crossings(Curves(findings, decision))
    return [
        sentence(headline(findings, decision)),
        *crossings,
        *against_defaults(findings, decision),
    ]
