"""Files whose columns have types: Parquet, Stata, SPSS, SAS and R, and pandas frames."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from netbenefit.errors import UserError
from netbenefit.intake.files import catalogue_of
from netbenefit.intake.formats.unpacking import chunks_of, require_modest_expansion
from netbenefit.intake.source import Source, Wanted, as_text, located, require_size, require_within
from netbenefit.study import limits

_READSTAT = {
    ".dta": ("Stata", "read_dta"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS transport", "read_xport"),
}


def read_typed(path: Path, wanted: Wanted, encoding: str | None) -> Source:
    if path.suffix.lower() == ".parquet":
        return _parquet(path, wanted)
    if path.suffix.lower() == ".rds":
        return _rds(path, wanted)
    return _readstat(path, wanted, encoding)


def from_frame(
    frame: pd.DataFrame,
    wanted: Wanted,
    name: str = "The data frame",
    kind: str = "data frame",
    labels: Mapping[str, Mapping[Any, str]] | None = None,
) -> Source:
    require_size(name, *frame.shape)
    header = [str(column).strip() for column in frame.columns]
    cells, value_labels = {}, {}
    for column, place in located(header, wanted).items():
        values = frame.iloc[:, place]
        try:
            cells[column] = as_text(pa.array(values, from_pandas=True))
        except (pa.ArrowException, OverflowError):  # Numbers and text in one column.
            cells[column] = as_text(pa.array(values.astype("string"), from_pandas=True))
        if known := (labels or {}).get(header[place]):
            value_labels[column] = {str(code): str(text).strip() for code, text in known.items()}
    return Source(name, kind, header, cells, np.arange(len(frame)), value_labels=value_labels)


def _parquet(path: Path, wanted: Wanted) -> Source:
    from pyarrow import parquet

    about = parquet.read_metadata(path)
    require_size(path.name, about.num_rows, about.num_columns)
    groups = (about.row_group(index) for index in range(about.num_row_groups))
    require_modest_expansion(path, sum(group.total_byte_size for group in groups))
    header = about.schema.to_arrow_schema().names
    places = located([title.strip() for title in header], wanted)
    names = list(dict.fromkeys(header[place] for place in places.values()))
    with parquet.ParquetFile(path, read_dictionary=names) as file:
        table = file.read(names)
    # One long value, stored once, can stand in every row.
    coded = (c for column in table.columns for c in column.chunks if pa.types.is_dictionary(c.type))
    lengths = (pc.binary_length(as_text(chunk.dictionary)).take(chunk.indices) for chunk in coded)
    size = sum(pc.sum(each).as_py() or 0 for each in lengths)
    require_within(path.name, size, limits.FILE_BYTES, "bytes once unpacked")
    cells = {column: as_text(table[header[place]]) for column, place in places.items()}
    return Source(path.name, "Parquet", header, cells, np.arange(about.num_rows))


def _readstat(path: Path, wanted: Wanted, encoding: str | None) -> Source:
    import pyreadstat

    kind, function = _READSTAT[path.suffix.lower()]
    read = getattr(pyreadstat, function)
    about = read(str(path), metadataonly=True, encoding=encoding)[1]
    require_size(path.name, about.number_rows or 0, about.number_columns)
    header = list(about.column_names)
    options: dict[str, Any] = {"encoding": encoding, "row_limit": limits.ROWS + 1}
    options["usecols"] = [header[place] for place in located(header, wanted).values()] or header[:1]
    frame, read_about = read(str(path), **options)
    if about.number_rows not in (None, len(frame)) or (
        kind == "SAS transport" and path.stat().st_size % 80
    ):
        raise UserError(f"{path.name} is cut off. Export it again.")
    labels = read_about.variable_value_labels
    if catalogue := catalogue_of(path):
        formats = pyreadstat.read_sas7bcat(str(catalogue), encoding=encoding)[1].value_labels
        labels = {name: formats.get(key) for name, key in read_about.variable_to_label.items()}
    return replace(from_frame(frame, wanted, path.name, kind, labels), header=header)


def _rds(path: Path, wanted: Wanted) -> Source:
    import rdata

    labels: dict[str, dict[Any, str]] = {}

    def labelled(values: Any, attributes: Mapping[str, Any]) -> Any:
        """A column that haven read from Stata or SPSS."""
        column, known = pd.Series(values), attributes.get("labels")
        if known is not None:
            column.attrs = dict(zip(known.values.tolist(), known.to_series().index, strict=True))
        return column

    def data_frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> Any:
        labels.update({n: dict(c.attrs) for n, c in columns.items() if isinstance(c, pd.Series)})
        plain = {n: c.array if isinstance(c, pd.Series) else c for n, c in columns.items()}
        return rdata.conversion.dataframe_constructor(plain, attributes)

    classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "haven_labelled": labelled}
    # It warns of each class that it reads as its plain type, such as a tibble.
    with warnings.catch_warnings(action="ignore"):
        parsed = rdata.parser.parse_data(b"".join(chunks_of(path)), extension=".rds")
        frame = rdata.conversion.convert(parsed, classes | {"data.frame": data_frame})
    if not isinstance(frame, pd.DataFrame):
        raise UserError(f"{path.name} does not hold a data frame. Save one with saveRDS().")
    return from_frame(frame, wanted, path.name, "R", labels)
