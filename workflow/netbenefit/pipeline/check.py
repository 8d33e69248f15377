"""`netbenefit check`: reading a study, its data and its text without analysing or writing."""

from pathlib import Path

from netbenefit.errors import UserError
from netbenefit.intake.overview import overview
from netbenefit.intake.read import read_cohort
from netbenefit.report.documents.check import check_text
from netbenefit.study.load import load_study


def check_study(study_file: Path) -> tuple[list[str], list[str]]:
    """A summary of what was read, and every problem found."""
    study = load_study(study_file)
    folder = study_file.absolute().parent
    summary: list[str] = []
    problems: list[str] = []
    try:
        summary = overview(study, *read_cohort(study, folder))
    except UserError as error:
        problems += error.problems
    try:
        check_text(study, folder)
    except UserError as error:
        problems += error.problems
    return summary, problems
