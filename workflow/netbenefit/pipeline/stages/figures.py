"""Every figure, as PNG and PDF."""

from netbenefit.pipeline.messages import say
from netbenefit.pipeline.stages import Task
from netbenefit.pipeline.stages.findings import findings_of
from netbenefit.report.figures.catalogue import draw_figures


def run(task: Task) -> None:
    say("Drawing the figures")
    (task.folder / "figures").mkdir()
    draw_figures(findings_of(task.builds), task.folder / "figures")
