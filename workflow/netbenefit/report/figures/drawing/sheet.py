"""A figure that is filled from the top down, in inches, and cut to length when it is full."""

from collections.abc import Sequence
from typing import Any, Literal, cast

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.transforms import Affine2D, ScaledTranslation

from netbenefit.report.figures.drawing.fonts import SIZE, font_for, line_height
from netbenefit.report.figures.looks import INK
from netbenefit.report.figures.marks import Look

MARGIN = 0.05
MUTED = "#555555"
RULE = 0.6
_BASELINE = 0.77
"""How far down its line the baseline of text lies."""


def line_style(look: Look) -> dict[str, Any]:
    return {
        "color": look.colour,
        "linewidth": look.weight,
        "linestyle": (0, look.dashes) if look.dashes else "-",
    }


def marker_style(look: Look, size: float = 3.8) -> dict[str, Any]:
    return {
        "marker": look.marker,
        "markersize": size,
        "markeredgecolor": look.colour,
        "markeredgewidth": 0.7,
        "markerfacecolor": "white" if look.derived else look.colour,
    }


class Sheet:
    """x runs from the left edge and y from the top."""

    def __init__(self, width: float) -> None:
        self.width = width
        self.figure = Figure((width, 1), dpi=300)
        self.inches = (
            Affine2D().scale(1, -1)
            + self.figure.dpi_scale_trans
            + ScaledTranslation(0, 1, cast(Affine2D, self.figure.transFigure))
        )
        self._frames: list[tuple[Axes, float, float, float, float]] = []

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        axes = self.figure.add_axes((0, 0, 1, 1), autoscale_on=False)
        self._frames.append((axes, left, top, width, height))
        return axes

    def write(
        self,
        lines: Sequence[str],
        x: float,
        top: float,
        *,
        align: Literal["left", "center", "right"] = "left",
        size: float = SIZE,
        bold: bool = False,
        colour: str = INK,
    ) -> float:
        """Returns the y below the last line."""
        for index, line in enumerate(lines):
            y = top + (index + _BASELINE) * line_height(size)
            font = font_for(line, size, bold)
            self.figure.text(
                x, y, line, transform=self.inches, fontproperties=font, ha=align, color=colour
            )
        return top + len(lines) * line_height(size)

    def write_upwards(self, lines: Sequence[str], left: float, middle: float) -> None:
        for index, line in enumerate(lines):
            self.figure.text(
                left + (index + _BASELINE) * line_height(),
                middle,
                line,
                transform=self.inches,
                fontproperties=font_for(line),
                ha="center",
                rotation=90,
                rotation_mode="anchor",
            )

    def line(self, x: Sequence[float], y: Sequence[float], **style: Any) -> None:
        style = {"color": INK, "linewidth": RULE, **style}
        self.figure.add_artist(Line2D(x, y, transform=self.inches, **style))

    def shape(self, corners: Sequence[tuple[float, float]], **style: Any) -> None:
        self.figure.add_artist(Polygon(corners, transform=self.inches, **{"lw": 0, **style}))

    def box(self, left: float, top: float, width: float, height: float, **style: Any) -> None:
        right, bottom = left + width, top + height
        self.shape([(left, top), (right, top), (right, bottom), (left, bottom)], **style)

    def cut(self, length: float) -> Figure:
        self.figure.set_size_inches(self.width, length)
        for axes, left, top, width, height in self._frames:
            bottom = 1 - (top + height) / length
            axes.set_position((left / self.width, bottom, width / self.width, height / length))
        return self.figure
