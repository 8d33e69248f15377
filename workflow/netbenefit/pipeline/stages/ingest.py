"""The user's files, to one checked cohort with its predictions."""

import json
from dataclasses import asdict

from netbenefit.analysis.jobs import share_out
from netbenefit.intake.read import read_cohort
from netbenefit.pipeline.builds import COHORT, SHARES
from netbenefit.pipeline.layout import DESCRIPTION
from netbenefit.pipeline.messages import say
from netbenefit.pipeline.plan import require_unchanged
from netbenefit.pipeline.stages import Task


def run(task: Task) -> None:
    say("Reading the data")
    plan = task.builds.plan
    study = plan.study()
    cohort, description = read_cohort(study, plan.folder)
    require_unchanged(plan.data)
    cohort.save(task.folder / COHORT)
    (task.folder / DESCRIPTION).write_text(description.model_dump_json(indent=1), encoding="utf-8")
    shares = share_out(cohort, study)
    (task.folder / SHARES).write_text(json.dumps([asdict(s) for s in shares]), encoding="utf-8")
