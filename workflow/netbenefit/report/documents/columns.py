"""How wide each column of a table is on paper, so that no number is broken across lines."""

from collections.abc import Sequence
from statistics import fmean

from netbenefit.report.displays import Heading, Table

# All in characters of the tables' type.
_PAGE = 124
_PADDING = 2.5
_LABEL = 22
_BOLD = 1.25


def _longest(texts: Sequence[str], split_at: str) -> int:
    return max((len(part) for text in texts for part in text.split(split_at)), default=0)


def _needs(title: str, cells: Sequence[str], words: bool, stacked: bool) -> tuple[float, float]:
    """The least that a column can do with, and what it would like."""
    whole = max(map(len, cells))
    if words:
        # Letters are wider than the digits, points and spaces of an interval.
        least = 1.1 * min(whole, max(_LABEL, fmean(map(len, cells)) / 3, _longest(cells, " ")))
    else:
        least = _longest(cells, " (") + 1 if stacked else whole
    least = max(least, _BOLD * _longest([title], " "))
    liked = max(
        least,
        min(whole, max(1.5 * fmean(map(len, cells)), 40), 100) * (1.1 if words else 1),
        len(title) * _BOLD / 2,
    )
    return least + _PADDING, liked + _PADDING


def widths_of(table: Table) -> tuple[list[float], list[bool]]:
    """Each column's share of the page; and by row, whether intervals go under their estimates."""
    body = [row for row in table.rows if not isinstance(row, Heading)]
    columns = [*zip(table.header, zip(*body, strict=True), strict=True)]
    for stacked in (False, True):
        needs = [
            _needs(*column, i < table.text_columns, stacked) for i, column in enumerate(columns)
        ]
        least, liked = map(sum, zip(*needs, strict=True))
        if least <= _PAGE:
            break
    granted = min(max(_PAGE - least, 0) / (liked - least), 1) if liked > least else 0
    widths = [low + granted * (high - low) for low, high in needs]
    shares = [width / sum(widths) for width in widths]

    def overflows(row: Sequence[str]) -> bool:
        cells = [*zip(row, shares, strict=True)][table.text_columns :]
        return any(len(text) + _PADDING > share * _PAGE + 0.01 for text, share in cells)

    return shares, [not isinstance(row, Heading) and overflows(row) for row in table.rows]
