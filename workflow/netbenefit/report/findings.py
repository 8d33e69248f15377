"""All that the report may read."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from netbenefit.report.labels import Labels
from netbenefit.results.description import Description
from netbenefit.results.estimates import Estimate, Estimates
from netbenefit.results.summaries import Summaries
from netbenefit.study import Study
from netbenefit.study.strategies import BEST_DEFAULT, Strategy, strategies_of


@dataclass(frozen=True)
class Findings:
    study: Study
    estimates: Estimates
    summaries: Summaries
    description: Description

    @classmethod
    def read(cls, study: Study, folder: Path) -> Self:
        return cls(
            study,
            Estimates.read(folder / "estimates.csv"),
            Summaries.model_validate_json((folder / "summaries.json").read_bytes()),
            Description.model_validate_json((folder / "description.json").read_bytes()),
        )

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.study)

    @cached_property
    def strategies(self) -> list[Strategy]:
        return strategies_of(self.study)

    def groups(self, column: str) -> list[str]:
        """The populations, `<column>=<level>`, of a subgroup or centre column."""
        return [f"{column}={level}" for level in self.summaries.levels[column]]

    @cached_property
    def as_given(self) -> list[str]:
        """The strategies that have a net benefit, apart from the defaults and updated models."""
        return [s.name for s in self.strategies if s.gives != "ranking" and not s.update]

    @cached_property
    def treating(self) -> list[str]:
        """`as_given`, with the updated models."""
        return [s.name for s in self.strategies if s.gives != "ranking"]

    def giving(self, *kinds: str) -> list[str]:
        """The strategies, updated models apart, that give a `risk`, `verdict` or `ranking`."""
        return [s.name for s in self.strategies if s.gives in kinds and not s.update]

    def featured_threshold(self, decision: str) -> float:
        """The threshold that the text works through: the table's nearest to mid-range."""
        stated = self.study.decisions[decision]
        return min(stated.table_thresholds, key=lambda t: round(abs(t - stated.middle), 9))

    def gain(self, strategy: str, decision: str, population: str = "all") -> Estimate | None:
        """The mean net benefit over the decision's range, minus that of the best default."""
        key = {"comparator": BEST_DEFAULT, "scenario": "uniform", "population": population}
        return self.estimates.get("wauc_nb", strategy, decision, None, **key)

    def size(self, decision: str, population: str = "all") -> Estimate:
        """The row of the prevalence, which has the population's `n` and `events`."""
        row = self.estimates.get("prevalence", "", decision, population=population)
        if row is None:
            raise KeyError((decision, population))
        return row

    @cached_property
    def losses(self) -> dict[str, float]:
        """By model: the share of its own patients that it loses to the common comparison."""
        table, analysed = self.estimates.table, self.description.flow.analysed
        flow = self.description.flow
        with_outcome = analysed + sum(
            step.count
            for step in flow.exclusions
            if step.kind in ("no_prediction_row", "missing_prediction")
        )
        populations = set(table["population"])
        return {
            model: 1 - analysed / (with_outcome - flow.missing_by_model.get(model, 0))
            for model in self.study.models
            if f"available={model}" in populations
        }

    @property
    def loses_many(self) -> bool:
        """Whether the results on each model's own patients belong in the main text."""
        return any(round(loss, 9) > 0.1 for loss in self.losses.values())
