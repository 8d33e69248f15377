"""Round tick values, as many as their labels have room for."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

from netbenefit.report import numbers
from netbenefit.report.figures.drawing.fonts import SMALL, line_height, width_of
from netbenefit.report.figures.marks import Axis

Ticks = dict[float, str]
_MOST = 7
_LOG_STEPS = ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))


def share_along(axis: Axis, value: float) -> float:
    low, high = axis.limits
    if axis.scale == "log":
        return math.log(value / low) / math.log(high / low)
    return (value - low) / (high - low)


def ticks_across(axis: Axis, length: float, *, odds: bool = False) -> Ticks:
    def room(value: float, label: str) -> float:
        labels = [label, numbers.odds(value)] if odds and 0 < value < 1 else [label]
        return max(width_of(text, SMALL) for text in labels) + 0.07

    return _first_to_fit(axis, length, room)


def ticks_up(axis: Axis, length: float) -> Ticks:
    return _first_to_fit(axis, length, lambda *_: 1.8 * line_height(SMALL))


def _first_to_fit(axis: Axis, length: float, room: Callable[[float, str], float]) -> Ticks:
    for values in _choices(axis):
        ticks = dict(zip(values, _labels(axis, values), strict=True))
        if all(
            length * (share_along(axis, b) - share_along(axis, a))
            >= (room(a, ticks[a]) + room(b, ticks[b])) / 2
            for a, b in pairwise(values)
        ):
            break
    return ticks


def _choices(axis: Axis) -> Iterator[list[float]]:
    """Ever sparser sets of ticks."""
    low, high = axis.limits
    if axis.ticks:
        yield from (list(axis.ticks[::step]) for step in range(1, len(axis.ticks) + 1))
        return
    if axis.scale == "log" and high / low > 2.5:
        decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        sets = [[m * 10.0**d for d in decades for m in steps] for steps in _LOG_STEPS]
        sets += [[10.0**d for d in decades if d % every == 0] for every in (2, 4, 8)]
        yield from ([v for v in values if low <= v <= high] for values in sets)
        return
    power = 10.0 ** math.floor(math.log10((high - low) / _MOST))
    for multiple in (1, 2, 2.5, 5, 10, 20, 25, 50, 100):
        step = multiple * power
        first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
        # Quarters read well only as 25% and 2.5%.
        if last - first < _MOST and (multiple not in (2.5, 25) or axis.scale == "percent"):
            yield [float(f"{index * step:.12g}") for index in range(first, last + 1)]


def _labels(axis: Axis, values: list[float]) -> list[str]:
    if axis.scale == "percent":
        return [numbers.threshold(value) for value in values]
    exact = [numbers.exact(value) for value in values]
    if axis.scale == "log" or axis.ticks:
        return exact
    decimals = max((len(text.partition(".")[2]) for text in exact), default=0)
    return [numbers.fixed(value, decimals) if value else "0" for value in values]
