"""How wide each column of a table is on paper, so that no number is broken across lines."""

from statistics import fmean

from netbenefit.report.displays import Heading, Table

_CHARACTERS_ACROSS = 104
_PADDING = 2.2
_LABEL = 26


def _longest(texts: list[str], split_at: str) -> int:
    return max((len(part) for text in texts for part in text.split(split_at)), default=0)


def widths_of(table: Table) -> tuple[list[float], bool]:
    """Each column's share of the page, and whether intervals go under their estimates."""
    columns = [
        list(c) for c in zip(*(r for r in table.rows if not isinstance(r, Heading)), strict=True)
    ]
    for stacked in (False, True):
        least, full = [], []
        for index, (title, cells) in enumerate(zip(table.header, columns, strict=True)):
            whole = max(map(len, cells))
            needed = _longest(cells, " (") + 1 if stacked else whole
            if index < table.text_columns:
                wrapped = max(_LABEL, fmean(map(len, cells)) / 3, _longest(cells, " "))
                needed = min(whole, round(wrapped))
            # Headers are bold, and so wider.
            least.append(max(needed, 1.15 * _longest([title], " ")) + _PADDING)
            full.append(
                max(
                    least[-1],
                    min(whole, 60) + _PADDING if index < table.text_columns else 0,
                    len(title) / 2 + _PADDING,
                )
            )
        if sum(least) <= _CHARACTERS_ACROSS:
            break
    wanted = sum(full) - sum(least)
    granted = min(max(_CHARACTERS_ACROSS - sum(least), 0) / wanted, 1) if wanted else 0
    widths = [low + granted * (high - low) for low, high in zip(least, full, strict=True)]
    return [round(width / sum(widths), 4) for width in widths], stacked
