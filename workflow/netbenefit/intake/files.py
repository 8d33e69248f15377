"""The data files that a study names. The workflow asks for them before it imports pandas."""

from pathlib import Path

from netbenefit.study import Study


def prediction_files(study: Study) -> list[str]:
    """The files to join to the cohort, each once."""
    named = dict.fromkeys(model.file for model in study.models.values())
    return [file for file in named if file is not None and file != study.data.path]


def input_files(study: Study, folder: Path) -> list[Path]:
    """The cohort, then any files of predictions, then any development cohort."""
    named = [study.data.path, *prediction_files(study), study.data.development]
    return list(dict.fromkeys(folder / file for file in named if file is not None))
