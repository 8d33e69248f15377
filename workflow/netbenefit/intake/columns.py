"""A source's text as numbers and categories, with the study's codes for a missing value."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from netbenefit.arrays import Bools, Floats, Ints
from netbenefit.errors import UserError
from netbenefit.intake import numerals
from netbenefit.intake.source import Source
from netbenefit.study.names import folded, is_number, listed, suggestion
from netbenefit.study.schema import Data
from netbenefit.study.syntax import columns_of

MISSING = ("", ".", "na", "n/a", "#n/a", "nan", "<na>", "null", "\\n")
"""In any letter case. `None` is missing too in a column of numbers; elsewhere it is a word."""
_SUMS = [
    f"{w}{c}"
    for w in ("total", "totals", "grand total", "sum", "mean", "average")
    for c in ("", ":")
]
LIST_AS_MISSING = "Correct them, or list under `data.missing` the codes that mean a missing value."


@dataclass(frozen=True)
class Categories:
    codes: Ints
    """Positions in `values`; -1 where missing."""
    values: list[str]


def _comparable(value: str) -> str:
    """As `folded`, and 1,0 is 1."""
    return folded(value.replace(",", ".") if is_number(value.replace(",", ".")) else value)


def _rank(value: str) -> tuple[float, bool, str]:
    """Puts "under 20", "20 to 50" and "over 50" in that order, and then words without a number."""
    number = re.search(r"(^-)?\d+(\.\d+)?", value)
    below = value.startswith(("<", "≤", "under", "below", "less", "up to"))
    return float(value if is_number(value) else number[0] if number else "inf"), not below, value


@dataclass(frozen=True)
class Columns:
    source: Source
    data: Data
    whole: "Columns | None" = None
    """The file before any row was left out."""

    def take(self, rows: Ints) -> Self:
        return type(self)(self.source.take(rows), self.data, self.whole or self)

    @cached_property
    def decimal_marks(self) -> set[str]:
        if self.whole:
            return self.whole.decimal_marks
        names = self.source.cells.keys() - {self.data.id, self.data.cluster}
        return numerals.decimal_marks(self.source.cells[name] for name in names)

    def _codes_for_missing(self, name: str) -> list[str]:
        stated = self.data.missing
        if isinstance(stated, dict):
            stated = [
                c for key, codes in stated.items() if folded(key) == folded(name) for c in codes
            ]
        return [_comparable(code) for code in stated]

    def identifiers(self, name: str) -> pa.Array:
        cells = self.source.column(name)
        absent = np.asarray(
            pc.is_in(cells, pa.array(["", ".", "NA", "NaN", "nan", "NULL", "#N/A"], cells.type))
        )
        absent = absent | np.asarray(pc.is_in(pc.utf8_lower(cells), pa.array(_SUMS, cells.type)))
        if absent.any():
            advice = "Give each row its own, or remove rows that are not patients, such as totals."
            raise self.source.refusal([name], absent, "no patient's identifier", advice)
        return cells

    def _parsed(self, name: str) -> tuple[Floats, Bools, Bools, Bools]:
        cells, stated = self.source.column(name), self._codes_for_missing(name)
        words = pa.array([*MISSING, "none", *stated], cells.type)
        absent = np.asarray(pc.is_in(pc.utf8_lower(cells), words))
        values, percent, ambiguous = numerals.parsed(
            pc.if_else(absent, "0", cells), self.decimal_marks
        )
        absent = absent | np.isin(values, [float(code) for code in stated if is_number(code)])
        return np.where(absent, np.nan, values), percent, np.isnan(values) & ~absent, ambiguous

    def numbers_and_percents(self, name: str) -> tuple[Floats, Bools]:
        """NaN where missing, and which of the numbers had a % sign. 35% is 35."""
        values, percent, text, ambiguous = self._parsed(name)
        if text.any():
            raise self.source.refusal(
                [name], text, "text where a number is needed", LIST_AS_MISSING
            )
        if ambiguous.any():
            fault = "a mark that could stand before decimals or between thousands"
            raise self.source.refusal(
                [name], ambiguous, fault, "Save them with no thousands marks."
            )
        # Beside 35%, a bare 0.4 may be 40% in a cell that lost its format. A bare 40 cannot.
        bare = ~percent & (np.nan_to_num(values) != 0)
        if percent.any() and bare.any() and np.abs(values[bare]).max() <= 1:
            fault = "no % sign, though others have one"
            raise self.source.refusal([name], bare, fault, "Write or format them all alike.")
        return values, percent

    def numbers(self, name: str) -> Floats:
        return self.numbers_and_percents(name)[0]

    def is_measurement(self, name: str, distinct: int) -> bool:
        """Whether the column is mostly numbers, with more than so many different ones."""
        values, _, text, _ = self._parsed(name)
        found = values[~np.isnan(values)]
        return len(found) > int(text.sum()) and len(np.unique(found[:100_000])) > distinct

    def categories(
        self, name: str, declared: Iterable[str] = (), *, codes: bool = False
    ) -> Categories:
        """Spellings of one value are merged. Value labels stand for their codes, unless `codes`."""
        encoded = self.source.column(name).dictionary_encode()
        indices, written = np.asarray(encoded.indices), encoded.dictionary.to_pylist()
        labels = {folded(k): v for k, v in self.source.value_labels.get(name, {}).items()}
        stated, kept = self._codes_for_missing(name), {folded(value) for value in declared}
        spellings: dict[str, Counter[str]] = {}
        keys, order = [], {}
        for value, count in zip(written, np.bincount(indices, minlength=len(written)), strict=True):
            code = _comparable(value)
            text = value if codes else labels.get(code, value)
            key = _comparable(text)
            absent = key not in kept and (key in (*MISSING, *stated) or code in stated)
            keys.append(None if absent else key)
            if not absent:
                spellings.setdefault(key, Counter())[
                    key
                    if is_number(text.replace(",", ".")) and text[-1].isdigit()
                    else " ".join(text.split())
                ] += int(count)
                order[key] = _rank(code if is_number(code) else key)
        ranked = sorted(order, key=order.__getitem__)
        place = {key: index for index, key in enumerate(ranked)}
        shown = [min(spellings[key].items(), key=lambda s: (-s[1], s[0]))[0] for key in ranked]
        return Categories(
            np.array([place.get(key or "", -1) for key in keys], np.int64)[indices], shown
        )

    def matched(self, name: str, declared: Sequence[str]) -> tuple[Categories, Ints]:
        """The column, and each of its values' index in `declared`, or -1.

        A labelled column is matched by its labels or its codes, whichever the study uses.
        """
        wanted = {_comparable(value): index for index, value in enumerate(declared)}
        options = []
        for codes in (False, True)[: 1 + (name in self.source.value_labels)]:
            found = self.categories(name, declared, codes=codes)
            options.append(
                (found, np.array([wanted.get(_comparable(v), -1) for v in found.values], np.int64))
            )
        return max(options, key=lambda option: (option[1] >= 0).sum())

    def one_of(self, name: str, declared: Sequence[str], advice: str) -> Ints:
        """Each row's index in `declared`, or -1 where missing. Any other value is refused."""
        found, index = self.matched(name, declared)
        other = np.append(index < 0, False)[found.codes]
        if other.any():
            fault = f"a value other than {listed(declared, 'or')}"
            raise self.source.refusal([name], other, fault, f"{advice} {LIST_AS_MISSING}".strip())
        return np.asarray(np.append(index, -1)[found.codes])

    def yes_or_no(self, name: str, yes: str, key: str) -> Ints:
        """1 for `yes`, 0 for the one other value, and -1 where missing."""
        found, index = self.matched(name, [yes])
        if not (index == 0).any():
            hint = suggestion(yes, found.values) if found.values else "The column is empty."
            raise UserError(
                f"{self.source.name}, column `{name}`: no row has `{yes}`, the `{key}`. {hint}"
            )
        counts = np.bincount(found.codes + 1, minlength=len(index) + 1)[1:] * (index < 0)
        if np.count_nonzero(counts) > 1:
            no = int(counts.argmax())
            third = (found.codes >= 0) & (found.codes != no) & (index[found.codes] < 0)
            fault = f"a third value, besides `{yes}` and `{found.values[no]}`"
            raise self.source.refusal([name], third, fault, LIST_AS_MISSING)
        return np.asarray(np.append(index + 1, -1)[found.codes])

    def frame_for(self, expressions: Iterable[str]) -> pd.DataFrame:
        """The columns that expressions read: numbers where they are, and otherwise categories."""
        texts = list(expressions)
        frame: dict[str, ArrayLike] = {}
        said = folded(" ".join(texts))
        for name in dict.fromkeys(column for text in texts for column in columns_of(text)):
            labels = self.source.value_labels.get(name, {}).values()
            by_label = any(f"{q}{folded(v)}" in said for v in labels for q in "'\"‘“")
            has_words = (self.whole or self)._parsed(name)[2].any()
            if not by_label and (not has_words or self.is_measurement(name, distinct=10)):
                frame[name] = self.numbers(name)
            else:
                named = [code for code in MISSING if code and f"'{code}'" in said.replace('"', "'")]
                found = self.categories(name, named, codes=not by_label)
                frame[name] = pd.Categorical.from_codes(found.codes, pd.Index(found.values))
        return pd.DataFrame(frame)
