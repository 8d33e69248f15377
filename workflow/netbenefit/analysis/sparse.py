"""Intervals for net benefit where a cell is nearly empty, and percentiles would be too narrow."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from netbenefit.analysis.blocks import Block
from netbenefit.analysis.evidence import Evidence
from netbenefit.analysis.problems import Problem
from netbenefit.arrays import Bools, Floats
from netbenefit.stats.intervals import dirichlet_draws, percentiles
from netbenefit.stats.positives import count_positive
from netbenefit.study.strategies import BEST_DEFAULT, TREAT_ALL

SMALL_CELL = 5
DRAWS = 4000
FEW_IN_A_CELL = f"a cell of the two-by-two table has fewer than {SMALL_CELL} patients"
FEW_DIFFER = f"the strategies differ on fewer than {SMALL_CELL} events or non-events"


def cells(problem: Problem, risk: Floats, thresholds: Floats) -> Floats:
    """TP, FP, FN and TN by thresholds, among the rows whose outcome is known."""
    sides = (problem.event, problem.non_event)
    positive = np.array([count_positive(risk[side], thresholds) for side in sides])
    return np.vstack([positive, np.array([[side.sum()] for side in sides]) - positive])


def _independent_cells(problem: Problem, risk: Floats, thresholds: Floats) -> Floats:
    """`cells`, counting a cluster once in each cell that it reaches."""
    if not problem.clustered:
        return cells(problem, risk, thresholds)
    counts = np.empty((4, len(thresholds)))
    for index, side in enumerate((problem.event, problem.non_event)):
        units, unit = np.unique(problem.unit[side], return_inverse=True)
        highest, lowest = np.zeros(len(units)), np.ones(len(units))
        np.maximum.at(highest, unit, risk[side])
        np.minimum.at(lowest, unit, risk[side])
        counts[index] = count_positive(highest, thresholds)
        counts[index + 2] = len(units) - count_positive(lowest, thresholds)
    return counts


@lru_cache(maxsize=512)
def _shares(counts: tuple[float, ...], seed: int) -> Floats:
    return dirichlet_draws(np.array(counts), seed, DRAWS)


class _Posterior:
    """Draws of the cells' shares at the `sparse` thresholds, with those of all imputations."""

    def __init__(self, evidence: Evidence, counts: Floats, sparse: Bools, usable: bool) -> None:
        self._evidence, self.sparse, self.usable = evidence, sparse, usable and bool(sparse.any())
        self.odds = evidence.columns.odds[evidence.columns.curve][sparse]
        if self.usable:
            seed = evidence.study.bootstrap.seed
            by_threshold = counts[..., sparse].transpose(2, 0, 1)
            drawn = [np.hstack([_shares(tuple(c), seed) for c in each]) for each in by_threshold]
            self.shares = np.stack(drawn, axis=1)

    def mended(self, block: Block, draws: Callable[[], Floats], otherwise: str | None) -> Block:
        """With the draws' interval, or where there are none, withheld for the reason given."""
        if not self.usable:
            return block.withheld(self.sparse, otherwise) if otherwise else block
        estimate, values = block.estimate[self.sparse], draws()
        lower, upper = percentiles(values, self._evidence.level)
        # The prior's half patients can move the whole interval past an estimate on the boundary.
        limits = np.minimum(lower, estimate), np.maximum(upper, estimate)
        return block.patched(
            self.sparse, Block.of(estimate, "", limits, "dirichlet", values.shape[1])
        )


class SparseCells(_Posterior):
    """One strategy's net benefit, and its differences from the defaults."""

    def __init__(self, evidence: Evidence, strategy: str) -> None:
        thresholds, updated = evidence.columns.thresholds, strategy in evidence.updated
        if updated:
            counts = np.array([estimated_cells(evidence, strategy)])
        else:
            risks = [(problem, problem.treating[strategy]) for problem in evidence.problems]
            counts = np.array([_independent_cells(*each, thresholds) for each in risks])
        sparse = (counts.mean(axis=0) < SMALL_CELL).any(axis=0)
        super().__init__(evidence, counts, sparse, evidence.plain and not updated)
        self._harm = evidence.harm(strategy)

    def _benefit(self) -> Floats:
        return np.asarray(self.shares[0] - self.odds * self.shares[1] - self._harm)

    def net_benefit(self, block: Block) -> Block:
        return self.mended(block, self._benefit, None)

    def standardized(self, block: Block) -> Block:
        return self.mended(block, lambda: self._benefit() / self.shares[::2].sum(axis=0), None)

    def gain(self, block: Block, default: str) -> Block:
        def draws() -> Floats:
            prevalence = self.shares[::2].sum(axis=0)
            everyone = prevalence - self.odds * (1 - prevalence)
            baseline = {TREAT_ALL: everyone, BEST_DEFAULT: np.maximum(everyone, 0)}.get(default, 0)
            return self._benefit() - baseline

        return self.mended(block, draws, FEW_IN_A_CELL)


def estimated_cells(evidence: Evidence, strategy: str) -> Floats:
    """TP, FP, FN and TN from the shares, where they cannot be counted."""
    (true, positive), (cleared, negative) = (
        [values[..., 0].mean(axis=0) for values in evidence.fraction(metric, strategy)]
        for metric in ("ppv", "npv")
    )
    counts = np.array([true, positive - true, negative - cleared, cleared]) * evidence.n
    if prevalence := evidence.study.outcome.prevalence:  # Back to the sample's own numbers.
        sampled = evidence.events / evidence.n
        counts *= np.array([[sampled / prevalence], [(1 - sampled) / (1 - prevalence)]] * 2)
    return np.asarray(counts)


def between_models(evidence: Evidence, pair: tuple[str, str], block: Block) -> Block:
    """A difference between two strategies rests on the patients that they class differently."""
    if evidence.updated & {*pair}:
        return block.withheld(block.upper - block.lower < 1e-12, FEW_DIFFER)
    thresholds, counts = evidence.columns.thresholds, []
    for problem in evidence.problems:
        first, second = (problem.treating[name] for name in pair)
        if np.array_equal(first, second):
            return block
        both = cells(problem, np.minimum(first, second), thresholds)[:2]
        alone = np.vstack([cells(problem, risk, thresholds)[:2] - both for risk in (first, second)])
        counts.append(np.vstack([alone, problem.size - alone.sum(axis=0)]))
    mean = np.mean(counts, axis=0)
    sparse = (mean[:2] + mean[2:4] < SMALL_CELL).any(axis=0)
    posterior = _Posterior(evidence, np.array(counts), sparse, evidence.plain)

    def draws() -> Floats:
        true, false = posterior.shares[:2] - posterior.shares[2:4]
        harm = evidence.harm(pair[0]) - evidence.harm(pair[1])
        return np.asarray(true - posterior.odds * false - harm)

    return posterior.mended(block, draws, FEW_DIFFER)
