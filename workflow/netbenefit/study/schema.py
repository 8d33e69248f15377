"""The study file as a whole."""

from typing import Literal

from pydantic import Field

from netbenefit.study.base import Probability, Section, Text
from netbenefit.study.decisions import Decision, Distribution
from netbenefit.study.models import Model

Format = Literal["html", "docx", "pdf"]


class Author(Section):
    name: Text
    affiliations: list[Text] = []
    email: Text | None = None
    orcid: Text | None = None
    corresponding: bool = False


class About(Section):
    title: Text | None = None
    validation: Literal["external", "temporal", "geographic", "internal", "apparent"] | None = None
    simulated: bool = False
    authors: list[Author] = []
    keywords: list[Text] = []
    text: Text | None = None
    bibliography: Text | None = None
    csl: Text | None = None
    word_template: Text | None = None
    templates: Text | None = None


class Inclusion(Section):
    where: Text
    reason: Text


class Data(Section):
    path: Text
    id: Text | None = None
    sheet: Text | None = None
    encoding: Text | None = None
    missing: list[Text] = []
    include: list[Inclusion] = []
    excluded_before: dict[Text, int] = {}
    characteristics: list[Text] = []
    labels: dict[Text, Text] = {}
    development: Text | None = None
    centre: Text | None = None
    cluster: Text | None = None
    imputation: Text | None = None


class Outcome(Section):
    type: Literal["binary", "ordinal", "nominal", "survival"]
    column: Text | None = None
    label: Text | None = None
    levels: list[Text] = []
    level_labels: dict[Text, Text] = {}
    where: dict[Text, Text] | None = None
    event: Text | None = None
    prevalence: Probability | None = None
    censored: Text | None = None
    competing: list[Text] = []
    time: Text | None = None
    horizon: float | None = None
    unit: Literal["days", "months", "years"] | None = None

    @property
    def has_levels(self) -> bool:
        return self.type in ("ordinal", "nominal")


class Bootstrap(Section):
    replicates: int = 2000
    seed: int = 1
    level: Probability = 0.95
    jobs: int | None = None


class Precision(Section):
    """The interval widths to aim for."""

    oe_ratio: float = 0.2
    calibration_slope: float = 0.2
    auroc: float = 0.1
    standardized_net_benefit: float = 0.2


class Criterion(Section):
    model: Text
    decision: Text | None = None
    metric: Text
    at: float | None = None
    scenario: Text | None = None
    comparator: Text | None = None
    min: float | None = None
    max: float | None = None
    judge: Literal["estimate", "interval"]


class Study(Section):
    output: Text | None = None
    formats: list[Format] = ["html", "docx", "pdf"]
    status: Literal["draft", "final"] = "draft"
    about: About = Field(About(), alias="study")
    data: Data
    outcome: Outcome
    models: dict[Text, Model]
    decisions: dict[Text, Decision]
    scenarios: dict[Text, dict[Text, Distribution]] = {}
    importance: dict[Text, float] | None = None
    bootstrap: Bootstrap = Bootstrap()
    subgroups: list[Text] = []
    updating: list[Literal["intercept", "slope"]] = []
    value_of_information: bool = False
    precision: Precision | None = None
    acceptance: list[Criterion] = []

    def is_conditional(self, name: str) -> bool:
        """Whether a decision leaves out the patients of some levels."""
        decision = self.decisions[name]
        named = {*(decision.positive or []), *(decision.against or [])}
        return decision.against is not None and len(named) < len(self.outcome.levels)

    @property
    def all_scenarios(self) -> dict[str, dict[str, Distribution]]:
        """The study's scenarios, after `uniform` over each decision's range."""
        uniform = {name: Distribution(uniform=d.range) for name, d in self.decisions.items()}
        return {"uniform": uniform, **self.scenarios}
