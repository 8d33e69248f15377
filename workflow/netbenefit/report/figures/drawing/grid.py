"""Panels in rows and columns, each the same size, with their titles and axis labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from netbenefit.report.figures.drawing.fonts import SMALL, line_height, width_of, wrap
from netbenefit.report.figures.drawing.frame import TICK_GAP, TICK_ROOM, Frame
from netbenefit.report.figures.drawing.panel import HISTOGRAM_ROOM, ODDS_ROOM, draw_panel
from netbenefit.report.figures.drawing.sheet import MARGIN, MUTED, Sheet
from netbenefit.report.figures.drawing.ticks import Ticks, ticks_up
from netbenefit.report.figures.marks import Counts, Grid, Panel

_OVERHANG = 0.17
"""Room at a panel's right for half of its last tick label."""
_LETTER = 0.16
_ROW_GAP = 0.12
_SHORTEST = 0.85


@dataclass(frozen=True)
class _Cell:
    """A panel and its words, wrapped. An axis label that a neighbour carries is left out."""

    panel: Panel
    letter: str
    title: list[str]
    subtitle: list[str]
    x_label: list[str]

    @property
    def above(self) -> float:
        titles = max(len(self.title), bool(self.letter)) * line_height() + len(
            self.subtitle
        ) * line_height(SMALL)
        return titles + 0.07 + (ODDS_ROOM if self.panel.odds else 0)

    @property
    def to_x_label(self) -> float:
        return (HISTOGRAM_ROOM if self.panel.histogram else 0) + TICK_ROOM + 0.02

    @property
    def below(self) -> float:
        counts = len(self.panel.counts.rows) + 1.3 if self.panel.counts else 0
        return self.to_x_label + len(self.x_label) * line_height() + counts * line_height(SMALL)


def draw_grid(sheet: Sheet, grid: Grid, top: float, limit: float) -> float:
    """Fills the sheet from `top`, if possible no further than `limit`. Returns the y below."""
    columns, panels = grid.columns, grid.panels
    pitch = (sheet.width - 2 * MARGIN) / columns
    # Margins and the panels' size depend on each other, so settle them in two rounds.
    height = pitch
    for _ in range(2):
        y_labels = [wrap(_y_label(grid, i), height + 0.3) for i in range(len(panels))]
        margins = [
            max(_margin(panels[i], y_labels[i], height) for i in range(c, len(panels), columns))
            for c in range(columns)
        ]
        width = pitch - sum(margins) / columns - _OVERHANG
        cells = [_cell(grid, index, width) for index in range(len(panels))]
        rows = [cells[first : first + columns] for first in range(0, len(cells), columns)]
        words = sum(max(c.above for c in row) + max(c.below for c in row) for row in rows)
        free = (limit - top - words + _ROW_GAP) / len(rows) - _ROW_GAP
        height = max(
            min(free, width * (1 if grid.square else 0.8 if columns > 1 else 0.66)), _SHORTEST
        )
    spare = width - height if grid.square else 0
    for number, row in enumerate(rows):
        above, left = max(cell.above for cell in row), MARGIN + spare / 2
        for column, cell in enumerate(row):
            left += margins[column]
            frame = Frame(
                sheet, left, top + above, width - spare, height, cell.panel.x, cell.panel.y
            )
            y_label = wrap(_y_label(grid, number * columns + column), height + 0.3)
            _draw_cell(frame, cell, top, y_label, margins[column])
            left += width + _OVERHANG
        top += above + height + max(cell.below for cell in row) + _ROW_GAP
    return top - _ROW_GAP


def _y_label(grid: Grid, index: int) -> str:
    label = grid.panels[index].y.label
    return "" if index % grid.columns and grid.panels[index - 1].y.label == label else label


def _margin(panel: Panel, y_label: Sequence[str], height: float) -> float:
    ticks = max(width_of(label, SMALL) for label in ticks_up(panel.y, height).values())
    margin = len(y_label) * line_height() + 0.05 + ticks + TICK_GAP
    if not panel.counts:
        return margin
    names = max(width_of(name, SMALL) for name, _ in panel.counts.rows)
    overhang = max(width_of(values[0], SMALL) for _, values in panel.counts.rows) / 2
    return max(margin, names + 0.1 + overhang)


def _cell(grid: Grid, index: int, width: float) -> _Cell:
    panel, beneath = grid.panels[index], grid.panels[index + grid.columns :]
    shared = beneath and beneath[0].x.label == panel.x.label and not panel.counts
    return _Cell(
        panel,
        ascii_uppercase[index] if len(grid.panels) > 1 else "",
        wrap(panel.title, width + _OVERHANG - 0.05, bold=True),
        wrap(panel.subtitle, width + _OVERHANG - 0.05, SMALL),
        [] if shared else wrap(panel.x.label, width + _OVERHANG),
    )


def _draw_cell(frame: Frame, cell: _Cell, top: float, y_label: list[str], margin: float) -> None:
    sheet, panel = frame.sheet, cell.panel
    if cell.letter:
        sheet.write([cell.letter], frame.left - _LETTER, top, bold=True)
    below_title = sheet.write(cell.title, frame.left, top, bold=True)
    sheet.write(cell.subtitle, frame.left, below_title, size=SMALL, colour=MUTED)
    ticks = draw_panel(frame, panel, ticks_up(panel.y, frame.height))
    sheet.write_upwards(y_label, frame.left - margin, frame.top + frame.height / 2)
    middle = frame.left + frame.width / 2
    y = sheet.write(cell.x_label, middle, frame.bottom + cell.to_x_label, align="center")
    if panel.counts:
        _draw_counts(frame, panel.counts, ticks, frame.left - margin, y + 0.3 * line_height(SMALL))


def _draw_counts(frame: Frame, counts: Counts, ticks: Ticks, left: float, top: float) -> None:
    top = frame.sheet.write([counts.heading], left, top, size=SMALL, bold=True)
    for name, values in counts.rows:
        for at, value in zip(frame.x.ticks, values, strict=True):
            if at in ticks:
                frame.sheet.write([value], frame.across(at), top, align="center", size=SMALL)
        top = frame.sheet.write([name], left, top, size=SMALL)
