"""The cohort and its replicates, to estimates.csv and the binned summaries."""

from pathlib import Path

import numpy as np

from netbenefit.analysis.run import summarise
from netbenefit.arrays import Floats
from netbenefit.cohort import Cohort
from netbenefit.pipeline.builds import COHORT
from netbenefit.pipeline.layout import ESTIMATES, SUMMARIES
from netbenefit.pipeline.messages import say
from netbenefit.pipeline.stages import Task
from netbenefit.pipeline.stages.bootstrap import REPLICATES, draw


def run(task: Task) -> None:
    builds = task.builds
    study = builds.plan.study()
    cohort = Cohort.load(builds.ingest / COHORT)
    parts = [_load(build / REPLICATES) for build in builds.bootstraps]
    parts = parts or [draw(cohort, study, builds.shares[0], task.threads)]
    say("Computing estimates and intervals")
    estimates, summaries = summarise(cohort, study, parts, task.threads)
    estimates.write(task.folder / ESTIMATES)
    (task.folder / SUMMARIES).write_text(summaries.model_dump_json(), encoding="utf-8")


def _load(path: Path) -> dict[str, Floats]:
    with np.load(path) as saved:
        return dict(saved)
