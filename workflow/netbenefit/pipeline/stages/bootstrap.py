"""One job's share of the bootstrap replicates."""

import time
from typing import Any

import numpy as np

from netbenefit.analysis.bootstrap import resample
from netbenefit.arrays import Floats
from netbenefit.cohort import Cohort
from netbenefit.pipeline.builds import COHORT, Share
from netbenefit.pipeline.messages import say
from netbenefit.pipeline.stages import Task
from netbenefit.study import Study

REPLICATES = "replicates.npz"
SECONDS_BETWEEN_REPORTS = 15


def run(task: Task) -> None:
    cohort = Cohort.load(task.builds.ingest / COHORT)
    share = task.builds.bootstraps[task.build]
    drawn: dict[str, Any] = draw(cohort, task.builds.plan.study(), share, task.threads)
    np.savez(task.folder / REPLICATES, **drawn)


def draw(cohort: Cohort, study: Study, share: Share, threads: int) -> dict[str, Floats]:
    name = f"replicates {share.start + 1:,} to {share.stop:,} of {study.bootstrap.replicates:,}"
    if share.stop > share.start:
        say(f"Bootstrap: {name}")
    finished, reported = 0, time.monotonic()

    def progress(count: int) -> None:
        nonlocal finished, reported
        finished += count
        if time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
            reported = time.monotonic()
            say(f"  {finished / (share.stop - share.start):.0%} of {name}")

    return resample(cohort, study, range(share.start, share.stop), threads, progress)
