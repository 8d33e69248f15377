"""A mistake in a study, and where in the study it is."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from netbenefit.study.names import folded, suggestion

Place = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""


@dataclass(frozen=True)
class Problem:
    place: Place
    message: str

    def line(self, lines: Mapping[Place, int]) -> int:
        """The line of the value, or else of the nearest thing that should hold it; 0 if unknown."""
        around = (self.place[:length] for length in range(len(self.place), 0, -1))
        return next((lines[place] for place in around if place in lines), 0)

    def __str__(self) -> str:
        steps = (f"[{s + 1}]" if isinstance(s, int) else f".{s}" for s in self.place)
        keys = "".join(steps).removeprefix(".")
        return f"{keys}: {self.message}" if keys else self.message


Problems = Iterator[Problem]


def unknown(place: Place, names: Iterable[str], valid: Iterable[str], what: str) -> Problems:
    """Each name that isn't `what`, such as "a decision", with the nearest one that is."""
    options = list(valid)
    for name in names:
        if name not in options:
            yield Problem(place, f"`{name}` is not {what}. {suggestion(name, options)}")


def repeated(place: Place, values: Iterable[str]) -> Problems:
    seen: dict[str, str] = {}
    for value in values:
        if (first := seen.get(folded(value))) is not None:
            same = "is given twice" if first == value else f"is the same as `{first}`"
            yield Problem(place, f"`{value}` {same}. Remove or rename one.")
        seen.setdefault(folded(value), value)
