"""All that the report may read."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from netbenefit.report.labels import Labels
from netbenefit.results.description import Description
from netbenefit.results.estimates import Estimates
from netbenefit.results.summaries import Summaries
from netbenefit.study import Study
from netbenefit.study.strategies import Strategy, strategies_of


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
