"""What the documents call things. All plain text: whoever sets it in markup escapes it."""

from dataclasses import dataclass

from netbenefit.study import Study
from netbenefit.study.strategies import BEST_DEFAULT, TREAT_ALL, TREAT_NONE, strategies_of

_DEFAULTS = {TREAT_ALL: "Treat all", TREAT_NONE: "Treat none", BEST_DEFAULT: "Best default"}
_UPDATES = {"intercept": "new intercept", "slope": "new intercept and slope"}


def in_words(name: str) -> str:
    return name.replace("_", " ")


def capitalised(text: str) -> str:
    """With a capital first letter, unless the first word has its own capitals, as eGFR does."""
    return text[0].upper() + text[1:] if text and text.split(" ")[0].islower() else text


@dataclass(frozen=True)
class Labels:
    study: Study

    def strategy(self, name: str) -> str:
        if name in _DEFAULTS:
            return _DEFAULTS[name]
        strategy = next(s for s in strategies_of(self.study) if s.name == name)
        model = self.study.models[strategy.model]
        label = model.label or capitalised(in_words(strategy.model))
        if strategy.update:
            return f"{label}, {_UPDATES[strategy.update]}"
        if strategy.cutoff is None:
            return label
        sign = "≤" if model.higher_is == "better" else "≥"
        cutoff = f"{strategy.cutoff:g}" if model.kind == "score" else f"{100 * strategy.cutoff:g}%"
        return f"{label} {sign} {cutoff}"

    def outcome(self) -> str:
        outcome = self.study.outcome
        return outcome.label or "the outcome"

    def level(self, level: str) -> str:
        return self.study.outcome.level_labels.get(level, in_words(level))

    def target(self, target: str) -> str:
        """The event that a decision, or `level=<name>`, is about."""
        if target not in self.study.decisions:
            return self.level(target.removeprefix("level="))
        decision = self.study.decisions[target]
        if decision.label or not decision.positive:
            return decision.label or self.outcome()
        sides = [side for side in (decision.positive, decision.against) if side]
        return " versus ".join(" or ".join(map(self.level, side)) for side in sides)

    def scenario(self, name: str) -> str:
        return capitalised(in_words(name))

    def column(self, name: str) -> str:
        return self.study.data.labels.get(name) or capitalised(in_words(name))

    def horizon(self) -> str:
        """Such as "5 years"; empty unless the outcome is a time to event."""
        horizon, unit = self.study.outcome.horizon, self.study.outcome.unit
        if horizon is None or unit is None:
            return ""
        return f"{horizon:g} {unit.removesuffix('s') if horizon == 1 else unit}"
