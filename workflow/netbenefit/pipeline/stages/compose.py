"""The tables, each document's source, and the warnings and gaps for the terminal."""

import json
from dataclasses import replace

from netbenefit.pipeline.builds import NOTES
from netbenefit.pipeline.messages import say
from netbenefit.pipeline.plan import require_unchanged
from netbenefit.pipeline.stages import Task
from netbenefit.pipeline.stages.findings import findings_of
from netbenefit.report.audit.changes import NotingEstimates
from netbenefit.report.documents.compose import compose
from netbenefit.report.figures.catalogue import figures_of
from netbenefit.report.prose.cautions import warnings_of
from netbenefit.report.tables.catalogue import tables_of
from netbenefit.report.tables.export import write_tables


def run(task: Task) -> None:
    say("Writing the tables and text")
    plan, findings = task.builds.plan, findings_of(task.builds)
    figures = figures_of(findings)
    estimates = NotingEstimates(findings.estimates.table)
    findings = replace(findings, estimates=estimates)
    tables = tables_of(findings)
    write_tables(tables, task.folder / "tables")
    versions = plan.versions | {"quarto": task.builds.quarto_version}
    gaps = compose(findings, plan.folder, [*tables, *figures], versions, task.folder / "sources")
    require_unchanged(plan.texts)
    notes = {"warnings": warnings_of(findings), "gaps": gaps, "reported": [*estimates.asked]}
    (task.folder / NOTES).write_text(json.dumps(notes), encoding="utf-8")
