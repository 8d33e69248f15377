"""From a study file, or a mapping like it, to a checked study."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from netbenefit.errors import UserError
from netbenefit.study.base import UnknownKey
from netbenefit.study.checks import problems_in
from netbenefit.study.checks.outcome import outcome_problems
from netbenefit.study.document import Document, read_document
from netbenefit.study.models import UNION_TAGS
from netbenefit.study.problems import Problem
from netbenefit.study.schema import Outcome, Study

_WORDING: dict[str, Any] = {
    **dict.fromkeys(["output", "formats", "status", "about", "value_of_information"], True),
    "acceptance": {"__all__": {"model", "metric", "scenario", "comparator", "min", "max", "judge"}},
    "data": {"labels"},
    "outcome": {"label", "level_labels"},
    "models": {"__all__": {"label"}},
    "decisions": {"__all__": {"label", "action", "rationale", "prespecified"}},
}
_REQUIRED = {
    "range": "Give the lowest and highest threshold that clinicians would hold, as [0.05, 0.15].",
    "check": "Give a worked example from the model's source: papers differ in sign and direction.",
    "judge": "Say whether the `estimate` or its whole `interval` must meet the criterion.",
    "type": "Use `binary`, `ordinal`, `nominal` or `survival`.",
}
_TWO_NUMBERS = "Give two numbers in square brackets, with decimal points, such as [0.05, 0.15]."


def load_study(path: Path) -> Study:
    """Read and check a study file. A UserError lists every problem, each with its line."""
    return _checked(read_document(path), path.name)


def parse_study(mapping: Mapping[str, Any]) -> Study:
    """Check a study that is given as a mapping. A UserError lists every problem."""
    return _checked(Document(dict(mapping)), "The study")


def without_wording(study: Study) -> dict[str, Any]:
    """The keys that can change the cohort, its description or an estimate, ready for JSON.

    The order of models, decisions and levels matters, so don't sort the keys for a digest.
    """
    return study.model_dump(mode="json", by_alias=True, exclude=_WORDING)


def _checked(document: Document, name: str) -> Study:
    if not isinstance(document.content, dict):
        raise UserError(f"{name} should have the keys data, outcome, models and decisions.")
    problems = document.problems
    try:
        study = Study.model_validate(document.content)
        problems += problems_in(study)
    except ValidationError as error:
        problems += map(_in_plain_words, error.errors())
        # The outcome can be checked alone, and a new study file has blanks there too.
        with suppress(ValidationError):
            problems += outcome_problems(Outcome.model_validate(document.content.get("outcome")))
    if problems:
        found = sorted(
            {(p.line(document.lines), str(p)): None for p in problems}, key=lambda p: p[0]
        )
        raise UserError(*(f"{name}{f', line {n}' * bool(n)}: {text}" for n, text in found))
    return study


def _in_plain_words(error: ErrorDetails) -> Problem:
    place = tuple(step for step in error["loc"] if step not in (*UNION_TAGS, "[key]"))
    given, context = error["input"], error.get("ctx", {})
    shown = f"`{str(given)[:60]}`"
    match error["type"]:
        case "extra_forbidden" if isinstance(given, UnknownKey):
            return Problem(place, given.message)
        case "missing" if isinstance(place[-1], int):
            return Problem(place[:-1], _TWO_NUMBERS)
        case "missing":
            return Problem(place, f"This is required. {_REQUIRED.get(str(place[-1]), '')}".strip())
        case "value_error":
            message = str(context["error"])
        case _ if given is None:
            message = "This is empty. Give it a value, or remove it."
        case "literal_error":
            message = f"{shown} is not a choice here. Use {context['expected']}.".replace("'", "`")
        case "tuple_type" | "too_long" if context.get("field_type", "Tuple") == "Tuple":
            message = _TWO_NUMBERS
        case "too_long":
            message = f"There are more than the limit of {context['max_length']:,}."
        case "too_short":
            message = "Give at least one."
        case "float_parsing" | "float_type" | "finite_number":
            message = f"{shown} is not a number. Write decimals with a point, and a minus as -."
        case "string_type":
            message = "This should be text. Put quotes around it if it has `: ` or brackets."
        case "model_type" | "dict_type":
            message = "This should be keys with values, each as `key: value`."
        case "list_type":
            message = "This should be a list, such as [a, b]."
        case _:
            message = error["msg"].replace("Input", shown).partition(", unable")[0] + "."
    return Problem(place, message)
