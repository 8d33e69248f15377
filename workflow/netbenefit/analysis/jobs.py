"""Sharing the bootstrap out into jobs. It imports no compiler, so that ingestion stays quick."""

import math

from netbenefit.analysis.share import Share
from netbenefit.cohort import Cohort
from netbenefit.study import Study, limits
from netbenefit.study.strategies import strategies_of

SECONDS_A_JOB = 120
# Rough costs of one row of one strategy in one replicate. They only size the jobs.
_SECONDS = {"plain": 6e-9, "survival": 1.2e-7, "updated": 5e-7}
_STORED_VALUES = 250


def block_size(cohort: Cohort, study: Study) -> int:
    """How many replicates are weighed together. Jobs and threads take whole blocks."""
    real_weights = cohort.time is not None or study.outcome.prevalence is not None
    fitting = 128_000_000 // (len(cohort.outcome) * (16 if real_weights else 1))
    return next((size for size in (64, 32, 16) if size <= fitting), 8)


def share_out(cohort: Cohort, study: Study) -> list[Share]:
    replicates, rows = study.bootstrap.replicates, len(cohort.outcome)
    strategies = strategies_of(study)
    updated = sum(strategy.update is not None for strategy in strategies)
    targets = len(study.decisions) + len(study.outcome.levels) * study.outcome.has_levels
    cost = _SECONDS["plain" if cohort.time is None else "survival"]
    cost = cost * len(strategies) * (1 + len(cohort.groupings)) + _SECONDS["updated"] * updated
    seconds = cost * rows * targets * replicates

    populations = 1 + sum(len(grouping.levels) for grouping in cohort.groupings.values())
    imputations = 1 if cohort.imputation is None else int(cohort.imputation.max()) + 1
    curves = populations * imputations * len(study.decisions) * (len(strategies) + 4)
    prepared = rows * targets * (1 + len(cohort.groupings)) * (100 + 80 * len(strategies))
    memory_mb = 1500 + math.ceil((prepared + 2 * 8 * _STORED_VALUES * curves * replicates) / 1e6)

    block = block_size(cohort, study)
    jobs = study.bootstrap.jobs or min(math.ceil(seconds / SECONDS_A_JOB), limits.JOBS)
    step = block * math.ceil(replicates / jobs / block)
    minutes = 10 + math.ceil(5 * seconds * step / replicates / 60)
    return [
        Share(start, min(start + step, replicates), memory_mb, minutes)
        for start in range(0, replicates, step)
    ]
