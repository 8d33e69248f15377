"""One target in one population: its replicates, and all that follows from TP, FP and P."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netbenefit.analysis import blocks
from netbenefit.analysis.blocks import Block, Texts
from netbenefit.analysis.bootstrap import Stored, key_of
from netbenefit.analysis.columns import Columns
from netbenefit.analysis.design import Design
from netbenefit.analysis.problems import Problem
from netbenefit.arrays import Floats
from netbenefit.stats.sums import denoised, ratio
from netbenefit.study import Study
from netbenefit.study.strategies import BEST_DEFAULT, TREAT_ALL, TREAT_NONE, strategies_of

SHORT_FOLLOW_UP = "follow-up of the positive patients ends before the horizon"
NO_REFIT = "the model could not be refitted"


@dataclass(frozen=True)
class Evidence:
    design: Design
    stored: Stored
    population: str
    target: str

    @property
    def study(self) -> Study:
        return self.design.study

    @property
    def level(self) -> float:
        return self.study.bootstrap.level

    @property
    def problems(self) -> list[Problem]:
        return self.design.problems[self.population, self.target]

    @property
    def columns(self) -> Columns:
        return self.design.columns[self.target]

    @property
    def obstacle(self) -> str | None:
        return self.design.obstacles.get((self.population, self.target))

    @property
    def n(self) -> float:
        return float(np.mean([problem.size for problem in self.problems]))

    @property
    def events(self) -> float:
        return float(np.mean([problem.event.sum() for problem in self.problems]))

    @property
    def plain(self) -> bool:
        return all(problem.plain for problem in self.problems)

    def draws(self, quantity: str, strategy: str = "") -> Floats:
        return self.stored[key_of(self.population, self.target, strategy, quantity)]

    def having(self, quantity: str) -> list[str]:
        """The strategies, in the study's order, that the quantity was read for."""
        names = (strategy.name for strategy in strategies_of(self.study))
        return [
            n for n in names if key_of(self.population, self.target, n, quantity) in self.stored
        ]

    @cached_property
    def updated(self) -> set[str]:
        return {strategy.name for strategy in strategies_of(self.study) if strategy.update}

    def why(self, *strategies: str) -> str:
        """Why these strategies could lack a net benefit."""
        failed = (
            np.isnan(self.draws("brier", s)[..., 0]).any() for s in self.updated & {*strategies}
        )
        return NO_REFIT if any(failed) else SHORT_FOLLOW_UP

    def block(
        self, draws: Floats, *strategies: str, why: str | Texts | None = None, scale: str = ""
    ) -> Block:
        """The bootstrap interval of something computed from these strategies."""
        corrected = bool(self.updated & {*strategies})
        why = self.why(*strategies) if why is None else why
        return blocks.from_replicates(draws, self.level, why, scale=scale, corrected=corrected)

    def harm(self, name: str) -> float:
        model = next((s.model for s in strategies_of(self.study) if s.name == name), None)
        return self.study.models[model].harm_in(self.target) if model else 0.0

    def positives(self, strategy: str, at: slice) -> tuple[Floats, Floats]:
        """True and false positives per patient, at the columns' `curve` or `areas`."""
        if strategy not in (TREAT_ALL, TREAT_NONE, BEST_DEFAULT):
            return self.draws("true", strategy)[:, at], self.draws("false", strategy)[:, at]
        # Each default gives everyone the same risk.
        prevalence = self.draws("prevalence")
        risk = {TREAT_ALL: 1.0, TREAT_NONE: 0.0}.get(strategy, np.round(prevalence, 12))
        risk = np.nan_to_num(risk + 0 * prevalence)
        if at == self.columns.curve:
            mass = cost = (risk >= self.columns.thresholds[:, None]).astype(float)
        else:
            mass, cost = self.columns.for_everyone_at(risk[:, 0])
        return prevalence * mass, (1 - prevalence) * cost

    def benefit(self, strategy: str, at: slice) -> Floats:
        true, false = self.positives(strategy, at)
        return denoised(true - self.columns.odds[at] * false - self.harm(strategy))

    def standardized(self, strategy: str, at: slice) -> Floats:
        return ratio(self.benefit(strategy, at), self.draws("prevalence"))

    def gain(self, strategy: str, over: str, at: slice) -> Floats:
        return denoised(self.benefit(strategy, at) - self.benefit(over, at))

    def fraction(self, metric: str, strategy: str) -> tuple[Floats, Floats]:
        """The numerator and denominator of a proportion at each threshold, both per patient."""
        true, false = self.positives(strategy, self.columns.curve)
        prevalence, negative = self.draws("prevalence"), np.maximum(denoised(1 - true - false), 0)
        timed = strategy in self.having("missed")
        missed = self.draws("missed", strategy) if timed else denoised(prevalence - true)
        missed = np.clip(missed, 0, negative)  # A correction for optimism can overshoot.
        part, whole = {
            "sensitivity": (true, true + missed),
            "specificity": (negative - missed, negative - missed + false),
            "ppv": (true, true + false),
            "npv": (negative - missed, negative),
            "share_positive": (true + false, np.ones_like(true)),
            "share_found": (true, np.ones_like(true)),
        }[metric]
        return np.clip(denoised(part), 0, whole), denoised(whole)
