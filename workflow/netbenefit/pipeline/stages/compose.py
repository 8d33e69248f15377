"""The tables, each document's Quarto source, and the warnings and gaps for the terminal."""

import json

from netbenefit.pipeline.builds import NOTES
from netbenefit.pipeline.messages import say
from netbenefit.pipeline.plan import require_unchanged
from netbenefit.pipeline.stages import Task
from netbenefit.pipeline.stages.findings import findings_of
from netbenefit.report.cautions import cautions_of
from netbenefit.report.documents.compose import compose
from netbenefit.report.figures.catalogue import figures_of
from netbenefit.report.tables.catalogue import tables_of
from netbenefit.report.tables.export import write_tables


def run(task: Task) -> None:
    say("Writing the tables and text")
    plan, findings = task.builds.plan, findings_of(task.builds)
    (task.folder / "tables").mkdir()
    (task.folder / "sources").mkdir()
    tables = tables_of(findings)
    write_tables(tables, task.folder / "tables")
    gaps = compose(findings, plan.folder, tables, figures_of(findings), task.folder / "sources")
    require_unchanged(plan.texts)
    notes = {"warnings": cautions_of(findings), "gaps": gaps}
    (task.folder / NOTES).write_text(json.dumps(notes), encoding="utf-8")
