"""CSV and its kin: finding the header and separator, and refusing a broken table."""

import csv
import io
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from netbenefit.decoding import decoded
from netbenefit.errors import UserError
from netbenefit.intake.formats.unpacking import chunks_of
from netbenefit.intake.source import (
    HEADER_ROWS,
    Source,
    Wanted,
    as_text,
    header_among,
    located,
    require_size,
)

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
_HEAD_BYTES = 4_000_000


def read_delimited(path: Path, wanted: Wanted, encoding: str | None) -> Source:
    content, encoding = _as_utf8(path, encoding)
    separator, header, line = _layout(content, wanted)
    require_size(path.name, 0, len(header))
    start = 0
    for _ in range(line):
        start = content.find(b"\n", start) + 1 or len(content)
    records = partial(_records, content, separator, line)
    places = located(header, wanted)
    try:
        cells, filled = _parsed(pa.py_buffer(content)[start:], separator, len(header), places)
    except pa.ArrowInvalid:
        _refuse_broken_rows(path.name, records(), len(header))
        raise
    lines = content.count(b"\n", start) + (not content.endswith(b"\n"))
    if b'"' in content and (lines > len(filled) or content.count(b'"') % 2):
        # A quote that is never closed would swallow the rows after it, without an error.
        _refuse_broken_rows(path.name, records(), len(header))

    def place_of(record: int) -> str:
        return f"line {next(islice(records(), record, None))[0]:,}"

    details = {"encoding": encoding, "separator": SEPARATORS[separator], "header": f"line {line}"}
    source = Source(path.name, "text", header, cells, np.arange(len(filled)), place_of, {}, details)
    return source.take(np.flatnonzero(filled))


def _as_utf8(path: Path, encoding: str | None) -> tuple[bytes, str]:
    chunks, lines = [], 0
    for chunk in chunks_of(path):
        chunks.append(chunk)
        lines += chunk.count(b"\n") or chunk.count(b"\r")
        require_size(path.name, lines - HEADER_ROWS, 0)
    raw = b"".join(chunks)
    del chunks
    if (found := decoded(raw, encoding)) is None:
        raise UserError(
            f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. Name its encoding in "
            "`data.encoding`, or give the file the ending of its real format."
        )
    text, encoding = found
    return text.encode().replace(b"\r\n", b"\n").replace(b"\r", b"\n"), encoding


def _layout(content: bytes, wanted: Wanted) -> tuple[str, list[str], int]:
    """The separator, the header, and the line on which the header ends."""
    head, found = content[:_HEAD_BYTES].decode(errors="ignore"), []
    for separator in SEPARATORS:
        reader, rows = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True), []
        try:
            for row in islice(reader, HEADER_ROWS):
                rows.append(([cell.strip() for cell in row], reader.line_num))
        except csv.Error:  # With the wrong separator, a wide row is one huge cell.
            pass
        fit, index = header_among([row for row, _ in rows], wanted)
        found.append(((fit, -index), separator, *(rows[index] if rows else ([], 0))))
    return max(found, key=lambda layout: layout[0])[1:]


def _parsed(
    body: pa.Buffer, separator: str, width: int, places: dict[str, int]
) -> tuple[dict[str, pa.Array], np.ndarray[tuple[int], np.dtype[np.bool_]]]:
    """The wanted columns, and which rows have anything in any column."""
    names = [str(index) for index in range(width)]
    parts: dict[str, list[pa.Array]] = {name: [] for name in places}
    filled = [np.zeros(0, dtype=bool)]

    def skip_if_blank(row: arrow_csv.InvalidRow) -> str:
        return "error" if row.text.strip(f"{separator} \t\x1a") else "skip"

    batches = body.size and arrow_csv.open_csv(
        pa.BufferReader(body),
        arrow_csv.ReadOptions(column_names=names, block_size=1 << 24, use_threads=False),
        arrow_csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, invalid_row_handler=skip_if_blank
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    for batch in batches or ():
        for name, place in places.items():
            parts[name].append(_unquoted(as_text(batch[place])))
        filled.append(np.zeros(len(batch), dtype=bool))
        for column in batch.columns:
            filled[-1] |= np.asarray(pc.not_equal(pc.utf8_trim_whitespace(column), ""))
            if filled[-1].all():
                break
    empty = pa.array([], pa.large_string())
    return {n: pa.concat_arrays([*p, empty]) for n, p in parts.items()}, np.concatenate(filled)


def _unquoted(cells: pa.Array) -> pa.Array:
    """A space before an opening quote leaves the quotes in the cell."""
    quoted = pc.any(pc.starts_with(cells, '"')).as_py()
    return pc.replace_substring_regex(cells, r'^"\s*(.*?)\s*"$', r"\1") if quoted else cells


def _records(
    content: bytes, separator: str, skipped: int
) -> Iterator[tuple[int, list[str] | None]]:
    """Each row that the fast parser gives, with its line; None for broken quotes. Slow."""
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8")
    reader = csv.reader(lines, delimiter=separator)
    width = 0
    while reader.line_num < skipped:
        width = len(next(reader))
    padded = (
        line.replace(f'" {separator}', f'"{separator}').rstrip(" \n") + "\n" for line in lines
    )
    reader, line = csv.reader(padded, delimiter=separator, strict=True), skipped + 1
    try:
        for row in reader:
            if len(row) == width or "".join(row).strip(" \t\x1a"):
                yield line, row
            line = skipped + reader.line_num + 1
    except csv.Error:
        yield line, None


def _refuse_broken_rows(
    name: str, records: Iterator[tuple[int, list[str] | None]], width: int
) -> None:
    broken, last = [], 0
    for last, row in records:
        if row is None:
            raise UserError(
                f"{name}, line {last:,}: a cell opens a quote and does not close it. The file may "
                "be cut off. Export it again, or mend the cell."
            )
        if len(row) != width:
            broken.append((last, len(row)))
    if not broken:
        return
    examples = ", ".join(f"line {line:,} has {count}" for line, count in broken[:3])
    if broken[0][0] == last and broken[0][1] < width:
        cause = "The file is cut off, or ends with a note. Export it again, or remove the note."
    else:
        cause = (
            "Put quotes around cells that hold the separator, decimal commas among them, give "
            "every column a name, and remove any notes between the rows."
        )
    count = f"{len(broken):,} {'row does' if len(broken) == 1 else 'rows do'}"
    raise UserError(f"{name}: {count} not have the header's {width} cells ({examples}). {cause}")
