"""What a figure holds, as plain data that needs no plotting library."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from netbenefit.arrays import Floats

PAGE_WIDTH = 6.5
PAGE_HEIGHT = 7.5
"""In inches: the most that a figure takes, unless its labels are very long."""


@dataclass(frozen=True)
class Look:
    colour: str
    dashes: tuple[float, ...] = ()
    weight: float = 1.4
    """The line's width in points."""
    marker: str = "o"
    derived: bool = False
    """A cutoff or an update: its model's line, thinner, with open markers along it."""


@dataclass(frozen=True)
class Key:
    """One entry of a legend."""

    label: str
    look: Look
    shape: Literal["line", "point", "area", "interval", "diamond", "prediction"] = "line"


@dataclass(frozen=True)
class Axis:
    label: str
    limits: tuple[float, float]
    scale: Literal["plain", "percent", "log"] = "plain"
    ticks: Sequence[float] = ()
    """Chosen to fit, if empty."""


@dataclass(frozen=True)
class Series:
    """Values against x. NaN leaves a gap."""

    name: str
    look: Look
    x: Floats
    y: Floats
    shape: Literal["line", "steps", "points", "area", "stems"] = "line"
    band: tuple[Floats, Floats] | None = None


@dataclass(frozen=True)
class Histogram:
    edges: Floats
    shares: Floats
    look: Look


@dataclass(frozen=True)
class Counts:
    """Numbers set under a panel, one at each tick of its x axis."""

    heading: str
    rows: Sequence[tuple[str, Sequence[str]]]


@dataclass(frozen=True)
class Panel:
    title: str
    subtitle: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    shaded: tuple[float, float] | None = None
    """A stretch of the x axis to tint."""
    odds: bool = False
    """Whether a second axis gives each threshold's harm-to-benefit ratio."""
    histogram: Histogram | None = None
    counts: Counts | None = None
    message: str = ""
    """Why there is nothing to draw."""


@dataclass(frozen=True)
class Grid:
    panels: Sequence[Panel]
    columns: int
    keys: Sequence[Key]
    square: bool = False

    @property
    def width(self) -> float:
        narrow = {1: 3.6, 2: 5.4} if self.square else {1: 5.0}
        return narrow.get(self.columns, PAGE_WIDTH)


@dataclass(frozen=True)
class Interval:
    """An estimate in a forest plot. Any of its numbers may be NaN."""

    name: str
    look: Look
    estimate: float
    limits: tuple[float, float]
    prediction: tuple[float, float]
    shape: Literal["point", "diamond", "bar"] = "point"


@dataclass(frozen=True)
class ForestRow:
    label: str
    size: str = ""
    cells: Sequence[Sequence[Interval | None]] = ()
    """By column, then by strategy."""
    message: str = ""
    heading: bool = False

    @property
    def depth(self) -> int:
        return max(map(len, self.cells), default=1)


@dataclass(frozen=True)
class Forest:
    rows: Sequence[ForestRow]
    axes: Sequence[Axis]
    references: Sequence[float | None]
    """By column: the ideal or neutral value."""
    keys: Sequence[Key]
    size_heading: str = ""
    width: float = PAGE_WIDTH


@dataclass(frozen=True)
class Box:
    heading: str
    detail: str = ""
    items: Sequence[tuple[str, str]] = ()
    """Words, each with its count."""


@dataclass(frozen=True)
class Flowchart:
    stages: Sequence[Box]
    exclusions: Sequence[Box]
    """One between each stage and the next."""
    outcomes: Sequence[Box]
    width: float = 6.0


Chart = Grid | Forest | Flowchart


@dataclass(frozen=True)
class Page:
    """One figure, or one part of a figure that needs several pages."""

    chart: Chart
    title: str
    """The caption's first sentence, without its full stop."""
    notes: Sequence[str]
    """The caption's other sentences. Empty ones are skipped."""
    alt: str
