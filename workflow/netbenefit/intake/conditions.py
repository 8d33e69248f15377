"""The study's expressions, on a file's columns."""

from collections.abc import Iterable, Mapping, Sequence

from netbenefit.arrays import Floats
from netbenefit.errors import UserError
from netbenefit.intake.columns import Columns
from netbenefit.study.expressions import Evaluator


def evaluator_for(
    columns: Columns,
    expressions: Iterable[str],
    categories: Mapping[str, Sequence[str]] | None = None,
) -> Evaluator:
    texts = list(expressions)
    frame = columns.frame_for(texts)
    known = dict(categories or {})
    if columns.whole and len(columns.whole.source) > len(columns.source):
        # A category that only excluded patients have is no misspelling.
        for name in frame.select_dtypes("category").columns.difference([*known]):
            known[name] = [*columns.whole.categories(name).values, *frame[name].cat.categories]
    return Evaluator(frame, known)


def truth_of(conditions: Sequence[str], columns: Columns) -> list[Floats]:
    """For each condition, 1, 0, or NaN where a missing value leaves it open."""
    evaluator = evaluator_for(columns, conditions)
    try:
        return [evaluator(condition) for condition in conditions]
    except UserError as error:
        raise UserError(f"{columns.source.name}: {error}") from None
