"""From a study file, or a mapping like it, to a checked study."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from netbenefit.errors import UserError
from netbenefit.study.document import read_document
from netbenefit.study.problems import Problem
from netbenefit.study.schema import Study

_WORDING: dict[str, Any] = {
    **dict.fromkeys(["output", "formats", "status", "about", "acceptance"], True),
    "value_of_information": True,
    "data": {"labels"},
    "outcome": {"label", "level_labels"},
    "models": {"__all__": {"label"}},
    "decisions": {"__all__": {"label", "action", "rationale", "prespecified"}},
}


def load_study(path: Path) -> Study:
    """Read and check a study file. A UserError lists every problem, each with its line."""
    return parse_study(read_document(path).content)


def parse_study(mapping: Mapping[str, Any]) -> Study:
    """Check a study that is given as a mapping. A UserError lists every problem."""
    try:
        return Study.model_validate(mapping)
    except ValidationError as error:
        raise UserError(*(str(Problem(e["loc"], e["msg"])) for e in error.errors())) from None


def without_wording(study: Study) -> dict[str, Any]:
    """The keys that can change the cohort, its description or an estimate, ready for JSON.

    The order of models, decisions and levels matters, so don't sort the keys for a digest.
    """
    return study.model_dump(mode="json", by_alias=True, exclude=_WORDING)
