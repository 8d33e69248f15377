"""The flow of patients: stages down the left, exclusions to their right, outcomes beneath."""

from typing import Literal

from netbenefit.report.figures.drawing.fonts import line_height, width_of, wrap
from netbenefit.report.figures.drawing.sheet import MARGIN, RULE, Sheet
from netbenefit.report.figures.looks import INK
from netbenefit.report.figures.marks import Box, Flowchart

_PADDING = 0.08
_STAGE_WIDTH = 2.5
_GAP = 0.14
_ARROW = 0.07


def draw_flowchart(sheet: Sheet, chart: Flowchart, top: float) -> float:
    """Returns the y below it."""
    spine = MARGIN + _STAGE_WIDTH / 2 + 0.3 if chart.exclusions else sheet.width / 2
    side = spine + 0.75
    for index, stage in enumerate(chart.stages):
        last = index == len(chart.exclusions)
        height = _write(sheet, stage, spine - _STAGE_WIDTH / 2, top, _STAGE_WIDTH)
        fill = "#E8F1F8" if last else "white"
        _outline(sheet, spine - _STAGE_WIDTH / 2, top, _STAGE_WIDTH, height, fill)
        top += height
        if not last:
            width = sheet.width - MARGIN - side
            height = _write(sheet, chart.exclusions[index], side, top + _GAP, width)
            _outline(sheet, side, top + _GAP, width, height, "#F4F4F4")
            middle = top + _GAP + height / 2
            _arrow(sheet, (spine, middle), (side, middle))
            _arrow(sheet, (spine, top), (spine, top + height + 2 * _GAP))
            top += height + 2 * _GAP

    count = len(chart.outcomes)
    pitch = min((sheet.width - 2 * MARGIN + _GAP) / count, _STAGE_WIDTH + _GAP)
    first = max(spine - (count * pitch - _GAP) / 2, MARGIN)
    lefts, width = [first + index * pitch for index in range(count)], pitch - _GAP
    middles = [left + width / 2 for left in lefts]
    fork, row = top + _GAP, top + _GAP + 0.2
    sheet.line([spine, spine], [top, fork])
    sheet.line([min(spine, *middles), max(spine, *middles)], [fork, fork])
    boxes = zip(chart.outcomes, lefts, strict=True)
    height = max(_write(sheet, box, left, row, width) for box, left in boxes)
    for left, middle in zip(lefts, middles, strict=True):
        _arrow(sheet, (middle, fork), (middle, row))
        _outline(sheet, left, row, width, height, "white")
    return row + height


def _write(sheet: Sheet, box: Box, left: float, top: float, width: float) -> float:
    """Returns the height that the box needs."""
    room, start = width - 2 * _PADDING, left + _PADDING
    x = start if box.items else left + width / 2
    align: Literal["left", "center"] = "left" if box.items else "center"
    y = sheet.write(wrap(box.heading, room, bold=True), x, top + _PADDING, align=align, bold=True)
    y = sheet.write(wrap(box.detail, room), x, y, align=align)
    counts = max((width_of(count) for _, count in box.items), default=0)
    for words, count in box.items:
        y += 0.15 * line_height()
        below = sheet.write([count], start + counts, y, align="right")
        y = max(below, sheet.write(wrap(words, room - counts - 0.1), start + counts + 0.1, y))
    return y + _PADDING - top


def _outline(sheet: Sheet, left: float, top: float, width: float, height: float, fill: str) -> None:
    sheet.box(left, top, width, height, facecolor=fill, edgecolor=INK, lw=RULE)


def _arrow(sheet: Sheet, start: tuple[float, float], tip: tuple[float, float]) -> None:
    """Rightwards or downwards."""
    x, y = tip
    dx, dy = (_ARROW, 0.0) if start[1] == y else (0.0, _ARROW)
    sheet.line([start[0], x - dx], [start[1], y - dy])
    barbs = [(x - dx + side * dy, y - dy + side * dx) for side in (-0.4, 0.4)]
    sheet.shape([tip, *barbs], color=INK)
