"""The inside of one panel, and its axes."""

import numpy as np
from matplotlib.axes import Axes

from netbenefit.report import numbers
from netbenefit.report.figures.drawing.fonts import SMALL, line_height, wrap
from netbenefit.report.figures.drawing.frame import TICK_ROOM, Frame
from netbenefit.report.figures.drawing.sheet import MUTED, line_style, marker_style
from netbenefit.report.figures.drawing.ticks import Ticks, ticks_across
from netbenefit.report.figures.looks import TINT
from netbenefit.report.figures.marks import Histogram, Panel, Series

ODDS_ROOM = TICK_ROOM + line_height(SMALL) + 0.02
HISTOGRAM_ROOM = 0.27
_MARKERS_ON_A_LINE = 5


def draw_panel(frame: Frame, panel: Panel, y_ticks: Ticks) -> Ticks:
    """Returns the ticks of the x axis."""
    sheet, middle = frame.sheet, frame.left + frame.width / 2
    axes = frame.axes()
    if panel.message:
        lines = wrap(panel.message, frame.width - 0.15, SMALL)
        top = frame.top + (frame.height - len(lines) * line_height(SMALL)) / 2
        sheet.write(lines, middle, top, align="center", size=SMALL, colour=MUTED)
    if panel.shaded:
        start, end = map(frame.across, panel.shaded)
        sheet.box(start, frame.top, end - start, frame.height, color=TINT.colour, zorder=-2)
    bands = sum(series.band is not None for series in panel.series)
    derived = [series.name for series in panel.series if series.look.derived]
    for series in panel.series:
        # Markers are staggered, as an update's curve often lies on its model's.
        stagger = (derived.index(series.name) + 0.5) / len(derived) if series.look.derived else 0
        _draw_series(axes, series, 0.2 if bands == 1 else 0.13, stagger)
    frame.rule_up(y_ticks, grid=not panel.message)
    ticks = ticks_across(panel.x, frame.width, odds=panel.odds)
    frame.rule_across(ticks, frame.bottom + (HISTOGRAM_ROOM if panel.histogram else 0))
    if panel.histogram:
        _draw_histogram(frame, panel.histogram)
    if panel.odds:
        frame.rule_across({t: numbers.odds(t) for t in ticks if 0 < t < 1}, frame.top, above=True)
        label = ["Harm-to-benefit ratio"]
        sheet.write(label, middle, frame.top - ODDS_ROOM, align="center", size=SMALL, colour=MUTED)
    return ticks


def _draw_series(axes: Axes, series: Series, opacity: float, stagger: float) -> None:
    x, y, look = series.x, series.y, series.look
    if series.band:
        axes.fill_between(x, *series.band, color=look.colour, alpha=opacity, lw=0, gid=series.name)
    match series.shape:
        case "area":
            axes.fill_between(x, y, color=look.colour, lw=0, zorder=0.5, gid=series.name)
        case "stems":
            axes.vlines(x, 0, y, color=look.colour, lw=5, zorder=0.5, gid=series.name)
        case "points":
            axes.plot(x, y, ls="", **marker_style(look), zorder=3, clip_on=False, gid=series.name)
        case _:
            style = line_style(look)
            if look.derived:
                places = (np.arange(_MARKERS_ON_A_LINE) + stagger) / _MARKERS_ON_A_LINE
                marked = np.searchsorted(x, x[0] + places * (x[-1] - x[0])).tolist()
                style |= marker_style(look, 3.2) | {"markevery": marked}
            drawstyle = "steps-post" if series.shape == "steps" else "default"
            axes.plot(x, y, **style, drawstyle=drawstyle, gid=series.name)


def _draw_histogram(frame: Frame, histogram: Histogram) -> None:
    """In a strip between the panel and its x axis."""
    base = frame.bottom + HISTOGRAM_ROOM
    density = histogram.shares / np.diff(histogram.edges)
    tops = base - (HISTOGRAM_ROOM - 0.06) * density / density.max()
    edges = [frame.across(edge) for edge in np.clip(histogram.edges, *frame.x.limits)]
    outline = zip(np.repeat(edges, 2), [base, *np.repeat(tops, 2), base], strict=True)
    frame.sheet.shape(list(outline), color=histogram.look.colour, alpha=0.55, gid="histogram")
