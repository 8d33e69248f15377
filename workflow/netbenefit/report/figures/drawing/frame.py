"""A plotting area with its rules, ticks and tick labels.

They are drawn on the sheet, because matplotlib's own ticks take most of a small panel's time.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from matplotlib.axes import Axes

from netbenefit.report.figures.drawing.fonts import SMALL, line_height
from netbenefit.report.figures.drawing.sheet import Sheet
from netbenefit.report.figures.drawing.ticks import Ticks, share_along
from netbenefit.report.figures.marks import Axis

TICK = 0.04
TICK_GAP = TICK + 0.025
TICK_ROOM = TICK_GAP + line_height(SMALL)
_GRID = "#E6E6E6"


@dataclass(frozen=True)
class Frame:
    sheet: Sheet
    left: float
    top: float
    width: float
    height: float
    x: Axis
    y: Axis

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def across(self, value: float) -> float:
        return self.left + self.width * share_along(self.x, value)

    def down(self, value: float) -> float:
        return self.bottom - self.height * share_along(self.y, value)

    def axes(self) -> Axes:
        axes = self.sheet.axes(self.left, self.top, self.width, self.height)
        axes.set_axis_off()
        if self.x.scale == "log":
            axes.set_xscale("log")
        axes.set(xlim=self.x.limits, ylim=self.y.limits)
        return axes

    def rule_across(self, ticks: Ticks, y: float, *, above: bool = False) -> None:
        tip = y - TICK if above else y + TICK
        marks = [(self.across(value), y, self.across(value), tip) for value in ticks]
        self._strokes([(self.left, y, self.right, y), *marks])
        for value, label in ticks.items():
            top = y - TICK_ROOM if above else y + TICK_GAP
            self.sheet.write([label], self.across(value), top, align="center", size=SMALL)

    def rule_up(self, ticks: Ticks, *, grid: bool) -> None:
        heights = [self.down(value) for value in ticks]
        if grid:
            rules = [(self.left, y, self.right, y) for y in heights]
            self._strokes(rules, color=_GRID, linewidth=0.4, zorder=-1)
        marks = [(self.left, y, self.left - TICK, y) for y in heights]
        self._strokes([(self.left, self.top, self.left, self.bottom), *marks])
        for y, label in zip(heights, ticks.values(), strict=True):
            top = y - line_height(SMALL) / 2
            self.sheet.write([label], self.left - TICK_GAP, top, align="right", size=SMALL)

    def _strokes(self, ends: Iterable[tuple[float, float, float, float]], **style: object) -> None:
        x, y = [], []
        for x0, y0, x1, y1 in ends:
            x += [x0, x1, math.nan]
            y += [y0, y1, math.nan]
        self.sheet.line(x, y, **style)
