"""Excel workbooks. Cells are read one by one, so that #DIV/0! and 12% stay what the user sees."""

import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pyarrow as pa
import xlrd

from netbenefit.errors import UserError
from netbenefit.intake.formats.unpacking import require_modest_expansion
from netbenefit.intake.source import (
    HEADER_ROWS,
    Source,
    Wanted,
    header_among,
    located,
    require_size,
    require_within,
)
from netbenefit.study import limits
from netbenefit.study.names import listed, suggestion

Sheets = dict[str, Callable[[], Iterator[list[str]]]]


def read_workbook(path: Path, wanted: Wanted, sheet: str | None) -> Source:
    with (_old_format if path.suffix.lower() == ".xls" else _new_format)(path) as sheets:
        sheet = _chosen(path.name, sheets, wanted, sheet)
        rows = sheets[sheet]()
        head = list(islice(rows, HEADER_ROWS))
        index = header_among(head, wanted)[1]
        header = head[index] if head else []
        places = located(header, wanted)
        columns: dict[str, list[str]] = {name: [] for name in places}
        numbers, cells = [], 0
        for number, row in enumerate(chain(head[index + 1 :], rows), start=index + 1):
            cells += len(row)
            require_size(path.name, number, len(row))
            require_within(path.name, cells, limits.WORKBOOK_CELLS, "cells")
            if any(row):
                numbers.append(number)
                for name, place in places.items():
                    columns[name].append(row[place] if place < len(row) else "")
    arrays = {name: pa.array(values, pa.large_string()) for name, values in columns.items()}
    details = {"sheet": sheet, "header": f"row {index + 1}"}
    return Source(path.name, "Excel", header, arrays, np.array(numbers, np.int64), details=details)


def _chosen(name: str, sheets: Sheets, wanted: Wanted, sheet: str | None) -> str:
    if sheet is not None:
        for title in sheets:
            if title.strip().casefold() == sheet.casefold():
                return title
        raise UserError(f"{name} has no sheet `{sheet}`. {suggestion(sheet, sheets)}")
    heads = {title: list(islice(rows(), HEADER_ROWS)) for title, rows in sheets.items()}
    fits = {title: header_among(head, wanted)[0] for title, head in heads.items()}
    best = max(fits, key=lambda title: (fits[title][0], len(heads[title]), fits[title][1]))
    rivals = [title for title, fit in fits.items() if fit[0] == fits[best][0] > 0]
    if len(rivals) > 1:
        raise UserError(
            f"{name} has the study's columns in the sheets {listed(rivals)}. Name the cohort's in "
            "`data.sheet`; any other file needs a workbook of its own."
        )
    return best


def _text(value: Any, number_format: str | None) -> str:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value).strip()
    if (number_format or "").endswith("%") and not (number_format or "").endswith("\\%"):
        return f"{100 * value:.15g}%"
    return str(int(value)) if value == int(value) else repr(value)


@contextmanager
def _new_format(path: Path) -> Iterator[Sheets]:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    require_modest_expansion(path, unpacked, limits.WORKBOOK_BYTES)

    def rows_of(sheet: Any) -> Callable[[], Iterator[list[str]]]:
        sheet.reset_dimensions()  # Some programs record a wrong size, which would cut the data.
        return lambda: (
            ["" if cell.value is None else _text(cell.value, cell.number_format) for cell in row]
            for row in sheet.iter_rows()
        )

    # The warnings are about styles and extensions, which hold no data.
    with (
        path.open("rb") as file,
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        yield {sheet.title: rows_of(sheet) for sheet in book.worksheets}


@contextmanager
def _old_format(path: Path) -> Iterator[Sheets]:
    book = xlrd.open_workbook(path, formatting_info=True, ragged_rows=True)

    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        return _text(cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str)

    def rows_of(sheet: Any) -> Callable[[], Iterator[list[str]]]:
        return lambda: ([*map(text, row)] for row in sheet.get_rows())

    yield {sheet.name: rows_of(sheet) for sheet in book.sheets()}
