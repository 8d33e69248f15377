"""Tables and figures as plain data, before any format sets them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Place = Literal["manuscript", "supplement"]


@dataclass(frozen=True)
class Heading:
    """A row that spans the table and names the rows below it."""

    text: str


@dataclass(frozen=True)
class Table:
    name: str
    """The file's stem, and `@tbl-<name>` in text: lower-case letters, digits and hyphens."""
    place: Place
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str] | Heading]
    notes: Sequence[str] = ()
    text_columns: int = 1
    """How many columns, from the left, hold words rather than numbers."""


@dataclass(frozen=True)
class Figure:
    name: str
    """The stem of its PNG and PDF files, and `@fig-<name>` in text."""
    place: Place
    caption: str
    alt: str
    width: float
    """In inches, as drawn."""
