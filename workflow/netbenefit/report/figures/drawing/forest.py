"""Forest plots: labelled rows, and a column of intervals for each measure."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from netbenefit.report.figures.drawing.fonts import SMALL, line_height, width_of, wrap
from netbenefit.report.figures.drawing.frame import TICK_ROOM, Frame
from netbenefit.report.figures.drawing.legend import PREDICTION_OPACITY
from netbenefit.report.figures.drawing.sheet import MARGIN, MUTED, Sheet, line_style, marker_style
from netbenefit.report.figures.drawing.ticks import ticks_across
from netbenefit.report.figures.looks import DIAGONAL, INK
from netbenefit.report.figures.marks import Axis, Forest, Interval, Look
from netbenefit.report.figures.paging import FOREST_PADDING, FOREST_STEP

_WIDEST_LABEL = 1.7
_GAP = 0.22
_STRIPE = "#F4F4F4"
Placed = tuple[Interval, float]


def draw_forest(sheet: Sheet, forest: Forest, top: float) -> float:
    """Returns the y below it."""
    room = sheet.width - 2 * MARGIN
    labels = [
        wrap(row.label, room, bold=True) if row.heading else wrap(row.label, _WIDEST_LABEL, SMALL)
        for row in forest.rows
    ]
    plain = [lines for row, lines in zip(forest.rows, labels, strict=True) if not row.heading]
    size_heading = forest.size_heading.split()
    sizes = [*size_heading, *(row.size for row in forest.rows if row.size)]
    sizes_right = MARGIN + 0.15 + max(width_of(line, SMALL) for lines in plain for line in lines)
    sizes_right += max((width_of(size, SMALL) for size in sizes), default=0)
    pitch = (sheet.width - MARGIN - sizes_right - _GAP / 2) / len(forest.axes)
    lefts = [sizes_right + _GAP + column * pitch for column in range(len(forest.axes))]
    width = pitch - _GAP

    headings = [wrap(axis.label, pitch - 0.08, SMALL, bold=True) for axis in forest.axes]
    top += max(map(len, [size_heading, *headings])) * line_height(SMALL)
    for x, lines in zip(lefts, headings, strict=True):
        above = top - len(lines) * line_height(SMALL)
        sheet.write(lines, x + width / 2, above, align="center", size=SMALL, bold=True)
    above = top - len(size_heading) * line_height(SMALL)
    sheet.write(size_heading, sizes_right, above, align="right", size=SMALL, bold=True)
    top += 0.04
    sheet.line([MARGIN, sheet.width - MARGIN], [top, top])

    y, striped = top, False
    placed: list[list[Placed]] = [[] for _ in forest.axes]
    for row, lines in zip(forest.rows, labels, strict=True):
        if row.heading:
            bottom = sheet.write(lines, MARGIN, y + FOREST_PADDING, bold=True) + 0.01
            sheet.box(MARGIN, y + 0.01, room, bottom - y - 0.01, color="white", zorder=-0.5)
            y, striped = bottom, False
            continue
        message = wrap(row.message, sheet.width - MARGIN - lefts[0], SMALL)
        text = max(len(lines), len(message), 1) * line_height(SMALL)
        height = max(text, row.depth * FOREST_STEP + FOREST_PADDING / 2) + FOREST_PADDING / 2
        striped, middle = not striped, y + height / 2
        if striped or message:
            # Over the reference lines where they would strike through a message.
            colour, layer = _STRIPE if striped else "white", -0.5 if message else -2
            sheet.box(MARGIN, y, room, height, color=colour, zorder=layer)
        for words, x, colour in ((lines, MARGIN + 0.04, INK), (message, lefts[0], MUTED)):
            first = middle - len(words) * line_height(SMALL) / 2
            sheet.write(words, x, first, size=SMALL, colour=colour)
        if row.size:
            first = middle - line_height(SMALL) / 2
            sheet.write([row.size], sizes_right, first, align="right", size=SMALL)
        for column, cell in enumerate(row.cells):
            for slot, interval in enumerate(cell):
                if interval:
                    offset = (slot - (len(cell) - 1) / 2) * FOREST_STEP
                    placed[column].append((interval, middle + offset))
        y += height

    for axis, left, reference, intervals in zip(
        forest.axes, lefts, forest.references, placed, strict=True
    ):
        frame = Frame(sheet, left, top, width, y - top, axis, Axis("", (y, top)))
        frame.rule_across(ticks_across(axis, width), y)
        if reference is not None:
            sheet.line([frame.across(reference)] * 2, [top, y], **line_style(DIAGONAL), zorder=-1)
        _draw_intervals(frame.axes(), axis, intervals)
    return y + TICK_ROOM


def _draw_intervals(axes: Axes, axis: Axis, intervals: Sequence[Placed]) -> None:
    by_name: dict[tuple[str, Look], list[Placed]] = {}
    for interval, y in intervals:
        by_name.setdefault((interval.name, interval.look), []).append((interval, y))
    for (name, look), members in by_name.items():
        points = [(i, y) for i, y in members if not _draw_shape(axes, axis, i, y)]
        x = np.clip([(*i.limits, math.nan) for i, _ in points], *axis.limits).ravel()
        axes.plot(x, np.repeat([y for _, y in points], 3), color=look.colour, lw=0.9, gid=name)
        low, high = axis.limits
        shown = np.array([(i.estimate, y) for i, y in points if low <= i.estimate <= high])
        style = marker_style(look, 3.4)
        axes.plot(*shown.reshape(-1, 2).T, ls="", **style, clip_on=False, gid=name)
        for edge, sign, marker in ((low, -1, 4), (high, 1, 5)):  # matplotlib's arrowheads
            cut = [
                y
                for i, y in members
                if any(
                    sign * (value - edge) > 0 for value in (i.estimate, *i.limits, *i.prediction)
                )
            ]
            if cut:
                arrow: dict[str, Any] = {"marker": marker, "ms": 4, "mew": 0, "color": look.colour}
                axes.plot([edge] * len(cut), cut, ls="", **arrow, clip_on=False)


def _draw_shape(axes: Axes, axis: Axis, interval: Interval, y: float) -> bool:
    """Draws a bar or a diamond. False if the estimate is a plain point instead."""
    half = 0.46 * FOREST_STEP
    style: dict[str, Any] = {"color": interval.look.colour, "lw": 0, "gid": interval.name}
    if not math.isnan(interval.prediction[0]):
        ends = np.clip(interval.prediction, *axis.limits)
        axes.fill_between(ends, y - half / 2, y + half / 2, alpha=PREDICTION_OPACITY, **style)
    if interval.shape == "bar":
        axes.fill_between([0, interval.estimate], y - half, y + half, **style)
        return True
    lower, upper = interval.limits
    if interval.shape == "diamond" and not math.isnan(lower):
        x = [lower, interval.estimate, upper, interval.estimate]
        axes.fill(x, [y, y - half, y, y + half], **style)
        return True
    return False
