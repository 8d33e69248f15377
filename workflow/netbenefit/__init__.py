"""From a cohort and the predictions of clinical models to a validation manuscript."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from netbenefit.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["UserError", "evaluate"]


def evaluate(frame: "pd.DataFrame", study: Mapping[str, Any], threads: int = 1) -> "pd.DataFrame":
    """The table that the pipeline writes as estimates.csv, for a cohort held in memory.

    `study` has the study file's keys, and needs no `data.path`. A mistake in it or in the frame
    raises a UserError.
    """
    # Imported on use: every job and command starts by importing this package.
    from netbenefit.notebook import estimates_for

    return estimates_for(frame, study, threads)
