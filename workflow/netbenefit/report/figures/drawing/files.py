"""A chart as a matplotlib figure, and as files whose bytes depend on the chart alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from netbenefit.report.figures.drawing.flowchart import draw_flowchart
from netbenefit.report.figures.drawing.fonts import SMALL, line_height
from netbenefit.report.figures.drawing.forest import draw_forest
from netbenefit.report.figures.drawing.grid import draw_grid
from netbenefit.report.figures.drawing.legend import draw_legend
from netbenefit.report.figures.drawing.sheet import MARGIN, MUTED, Sheet
from netbenefit.report.figures.looks import INK
from netbenefit.report.figures.marks import PAGE_HEIGHT, Chart, Flowchart, Forest, Grid

_SETTINGS = {
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # Text is then as wide in the PNG as it was measured.
    "text.color": INK,
    "lines.solid_capstyle": "butt",
    "path.simplify": False,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
}


@contextmanager
def drawn(chart: Chart, *, simulated: bool) -> Iterator[Figure]:
    """The figure, under our settings rather than those of the user's matplotlibrc."""
    with style.context(["default", _SETTINGS]):
        sheet = Sheet(chart.width)
        foot = ["Simulated data"] if simulated else []
        match chart:
            case Grid():
                limit = PAGE_HEIGHT - MARGIN - len(foot) * line_height(SMALL)
                y = draw_grid(sheet, chart, draw_legend(sheet, chart.keys, MARGIN), limit)
            case Forest():
                y = draw_forest(sheet, chart, draw_legend(sheet, chart.keys, MARGIN))
            case Flowchart():
                y = draw_flowchart(sheet, chart, MARGIN) + 0.03
        y = sheet.write(foot, sheet.width - MARGIN, y, align="right", size=SMALL, colour=MUTED)
        yield sheet.cut(round(y + MARGIN, 2))


def save(chart: Chart, folder: Path, name: str, *, simulated: bool) -> None:
    with drawn(chart, simulated=simulated) as figure:
        canvas: Any = FigureCanvasAgg(figure)
        canvas.draw()
        # Journals ask for no alpha channel, which matplotlib's own PNGs have.
        image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
        image.convert("RGB").save(folder / f"{name}.png", dpi=(figure.dpi, figure.dpi))
        blank = {"Creator": None, "Producer": None, "CreationDate": None}
        figure.savefig(folder / f"{name}.pdf", metadata=blank)
