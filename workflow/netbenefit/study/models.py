"""The models under evaluation."""

from typing import Literal

from pydantic import Field

from netbenefit.study.base import Section, Text

Kind = Literal["risk", "probabilities", "test", "class", "score", "equation"]
Coefficient = float | dict[Text, float]


class WorkedExample(Section):
    values: dict[Text, Text]
    risk: float | None = None
    probabilities: dict[Text, float] | None = None


class Equation(Section):
    family: Literal["logistic", "cumulative", "adjacent", "continuation", "multinomial", "cox"]
    link: Literal["logit", "probit", "cloglog"] = "logit"
    intercept: float | None = None
    intercepts: dict[Text, float] | None = None
    cutpoints: list[float] | None = None
    baseline_survival: float | None = None
    terms: dict[Text, Coefficient]
    check: WorkedExample


class Model(Section):
    label: Text | None = None
    risk: Text | None = None
    probabilities: dict[Text, Text] | None = None
    test: Text | None = None
    positive: Text | None = None
    class_: Text | None = Field(None, alias="class")
    score: Text | None = None
    higher_is: Literal["worse", "better"] | None = None
    equation: Equation | None = None
    harm: float | dict[Text, float] = 0.0
    cutoffs: list[float] = []
    risks: dict[float, float] | None = None
    file: Text | None = None
    scale: Literal["probability", "percent", "logit"] = "probability"

    @property
    def sources(self) -> list[Kind]:
        """The keys given that say where predictions come from. A valid model has one."""
        given: dict[Kind, object] = {
            "risk": self.risk,
            "probabilities": self.probabilities,
            "test": self.test,
            "class": self.class_,
            "score": self.score,
            "equation": self.equation,
        }
        return [kind for kind, value in given.items() if value is not None]

    @property
    def kind(self) -> Kind:
        return self.sources[0]

    @property
    def gives_risks(self) -> bool:
        return self.kind in ("risk", "probabilities", "equation") or self.risks is not None

    def harm_in(self, decision: str) -> float:
        return self.harm[decision] if isinstance(self.harm, dict) else self.harm
