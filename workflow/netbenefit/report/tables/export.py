"""Tables as CSV files."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from netbenefit.report.displays import Heading, Table

_FORMULA = re.compile(r"\s*[=+\-@]")


def _as_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def write_tables(tables: Iterable[Table], folder: Path) -> None:
    """Each table as `<name>.csv`: its header, its rows, and then its caption and footnotes."""
    folder.mkdir(parents=True, exist_ok=True)
    for table in tables:
        body = [[row.text] if isinstance(row, Heading) else row for row in table.rows]
        lines = [table.header, *body, [], *([text] for text in (table.caption, *table.notes))]
        # Excel needs the byte order mark to read the minus signs as UTF-8.
        with (folder / f"{table.name}.csv").open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows(
                [*map(_as_text, line), *[""] * (len(table.header) - len(line))] for line in lines
            )
