"""The legend, in rows above the panels, where it can cover nothing."""

import math
from collections.abc import Sequence

from netbenefit.report.figures.drawing.fonts import line_height, width_of, wrap
from netbenefit.report.figures.drawing.sheet import MARGIN, Sheet, line_style, marker_style
from netbenefit.report.figures.marks import Key

PREDICTION_OPACITY = 0.3
_SAMPLE, _INDENT, _GAP = 0.33, 0.39, 0.16


def draw_legend(sheet: Sheet, keys: Sequence[Key], top: float) -> float:
    """Returns the y below it."""
    if not keys:
        return top
    room = sheet.width - 2 * MARGIN
    labels = [wrap(key.label, room - _INDENT) for key in keys]
    widths = [_INDENT + max(map(width_of, lines), default=0) + _GAP for lines in labels]
    # The fewest rows whose columns fit. One column always does.
    for rows in range(1, len(keys) + 1):
        columns = [max(widths[first : first + rows]) for first in range(0, len(keys), rows)]
        if sum(columns) - _GAP <= room:
            break
    left, bottom = (sheet.width - sum(columns) + _GAP) / 2, top
    for column in range(math.ceil(len(keys) / rows)):
        y = top
        for index in range(column * rows, min((column + 1) * rows, len(keys))):
            _draw_sample(sheet, keys[index], left, y + line_height() / 2)
            y = sheet.write(labels[index], left + _INDENT, y) + 0.01
        left, bottom = left + columns[column], max(bottom, y)
    return bottom + 0.1


def _draw_sample(sheet: Sheet, key: Key, left: float, y: float) -> None:
    look, right, middle = key.look, left + _SAMPLE, left + _SAMPLE / 2
    match key.shape:
        case "line":
            sheet.line([left, right], [y, y], **line_style(look))
        case "interval":
            sheet.line([left, right], [y, y], color=look.colour, linewidth=0.9)
        case "area":
            sheet.box(left, y - 0.045, _SAMPLE, 0.09, color=look.colour)
        case "prediction":
            sheet.box(left, y - 0.02, _SAMPLE, 0.04, color=look.colour, alpha=PREDICTION_OPACITY)
        case "diamond":
            corners = [(left, y), (middle, y - 0.04), (right, y), (middle, y + 0.04)]
            sheet.shape(corners, color=look.colour)
    if key.shape in ("point", "interval") or (key.shape == "line" and look.derived):
        sheet.line([middle], [y], **marker_style(look))
