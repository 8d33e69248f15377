"""The strategies that a study compares, and their names in estimates.csv."""

from dataclasses import dataclass
from typing import Literal

from netbenefit.study.schema import Study

TREAT_ALL, TREAT_NONE, BEST_DEFAULT = "treat_all", "treat_none", "best_default"
DEFAULTS = (TREAT_ALL, TREAT_NONE, BEST_DEFAULT)


@dataclass(frozen=True)
class Strategy:
    """A model as given, at one of its cutoffs, or after updating."""

    name: str
    model: str
    gives: Literal["risk", "verdict", "ranking"]
    """A verdict is the same at every threshold. A ranking has an AUROC but no net benefit."""
    cutoff: float | None = None
    update: Literal["intercept", "slope"] | None = None


def strategies_of(study: Study) -> list[Strategy]:
    """Every strategy but the defaults, in the study's order."""
    strategies = []
    for name, model in study.models.items():
        if model.gives_risks:
            strategies.append(Strategy(name, name, "risk"))
            strategies += [Strategy(f"{name}+{u}", name, "risk", update=u) for u in study.updating]
        else:
            gives: Literal["ranking", "verdict"] = "ranking" if model.kind == "score" else "verdict"
            strategies.append(Strategy(name, name, gives))
        strategies += [Strategy(f"{name}@{c:.12g}", name, "verdict", c) for c in model.cutoffs]
    return strategies
