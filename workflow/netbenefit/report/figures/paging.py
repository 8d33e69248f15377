"""Splitting what is too much for one page into parts."""

import math
from collections.abc import Sequence
from dataclasses import replace

from netbenefit.report.figures.marks import PAGE_HEIGHT, Forest, ForestRow, Grid, Key, Panel

FOREST_STEP = 0.085
"""In inches, between two strategies' intervals in one row."""
FOREST_PADDING = 0.09
_FOREST_ROOM = PAGE_HEIGHT - 1.4
_LABEL_CHARACTERS = 32


def grids(
    groups: Sequence[Sequence[Panel]], keys: Sequence[Key], *, square: bool = False
) -> list[Grid]:
    """Panels on as few pages as hold them. A row never mixes groups, unless each has one panel."""
    panels = [panel for group in groups for panel in group]
    if not panels:
        return []
    size = len(groups[0]) if len(groups[0]) > 1 else len(panels)
    columns = size if size <= 3 else 2 if size == 4 else 3
    if size % columns or any(len(group) != len(groups[0]) for group in groups):
        runs = groups if len(groups[0]) > 1 else [panels]
    else:
        runs = [panels]
    most = columns * 3
    step = most - most % size if size <= most else most
    return [
        Grid(run[first : first + step], min(columns, len(run) - first), keys, square)
        for run in runs
        for first in range(0, len(run), step)
    ]


def _height(row: ForestRow) -> float:
    lines = math.ceil(len(row.label) / _LABEL_CHARACTERS) if not row.heading else 1.5
    return max(row.depth * FOREST_STEP, lines * 0.125) + FOREST_PADDING


def forests(forest: Forest) -> list[Forest]:
    """Pages of about equal length. One that starts under a heading repeats it."""
    total = sum(map(_height, forest.rows))
    room = total / math.ceil(total / _FOREST_ROOM)
    pages: list[list[ForestRow]] = [[]]
    heading: list[ForestRow] = []
    for row in forest.rows:
        heading = [row] if row.heading else heading
        if sum(map(_height, pages[-1])) >= room and not pages[-1][-1].heading:
            pages.append([] if row.heading else [*heading])
        pages[-1].append(row)
    return [replace(forest, rows=rows) for rows in pages]
