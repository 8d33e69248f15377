"""Collecting blocks into the table of estimates."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from netbenefit.analysis.blocks import Block
from netbenefit.arrays import Floats
from netbenefit.results.estimates import COLUMNS, Estimates


@dataclass(frozen=True)
class Rows:
    """Adds rows of one population and target to a list that its copies share."""

    population: str = ""
    target: str = ""
    n: float = np.nan
    events: float = np.nan
    blocks: list[tuple[int, dict[str, Any]]] = field(default_factory=list)

    def about(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def add(
        self,
        metric: str,
        model: str,
        block: Block,
        x: Floats | float = np.nan,
        *,
        comparator: str = "",
        scenario: str | Sequence[str] = "",
        prediction: Sequence[float] = (np.nan, np.nan),
    ) -> None:
        values = {each.name: getattr(block, each.name) for each in fields(block)}
        values |= {"population": self.population, "target": self.target, "metric": metric}
        values |= {"model": model, "comparator": comparator, "scenario": scenario, "x": x}
        values |= {"n": self.n, "events": self.events}
        values |= {"prediction_lower": prediction[0], "prediction_upper": prediction[1]}
        self.blocks.append((len(block.estimate), values))

    def add_pair(
        self,
        metric: str,
        pair: tuple[str, str],
        block: Block,
        x: Floats | float = np.nan,
        **key: Any,
    ) -> None:
        """The first minus the second, and the reverse."""
        self.add(metric, pair[0], block, x, comparator=pair[1], **key)
        self.add(metric, pair[1], block.times(-1), x, comparator=pair[0], **key)

    def table(self) -> Estimates:
        ends = np.cumsum([size for size, _ in self.blocks])
        table = Estimates.empty_columns(int(ends[-1]))
        for end, (size, values) in zip(ends, self.blocks, strict=True):
            for column in COLUMNS:
                table[column][end - size : end] = values[column]
        return Estimates(pd.DataFrame(table))
