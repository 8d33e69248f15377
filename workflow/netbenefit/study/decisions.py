"""Decisions, and the distributions of their thresholds."""

from netbenefit.study.base import Probability, Section, Text


class Decision(Section):
    label: Text | None = None
    action: Text | None = None
    positive: list[Text] | None = None
    against: list[Text] | None = None
    range: tuple[Probability, Probability]
    thresholds: list[Probability] | None = None
    rationale: Text | None = None
    prespecified: bool | None = None

    @property
    def middle(self) -> float:
        return float(f"{sum(self.range) / 2:.6g}")

    @property
    def table_thresholds(self) -> list[float]:
        """The rows of the table of consequences."""
        return sorted(set(self.thresholds or [*self.range, self.middle]))


class Distribution(Section):
    uniform: tuple[Probability, Probability] | None = None
    normal: tuple[Probability, float] | None = None
    beta: tuple[float, float] | None = None
    points: list[Probability] | None = None
    within: tuple[float, float] | None = None
