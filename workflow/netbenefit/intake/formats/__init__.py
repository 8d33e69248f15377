"""One reader for each kind of file. Each gives a `Source`."""

from pathlib import Path

from netbenefit.errors import UserError
from netbenefit.intake.source import Source, Wanted, require_within
from netbenefit.study import limits
from netbenefit.study.names import listed

_TEXT = (".csv", ".tsv", ".txt", ".tab", ".gz")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls")
_TYPED = (".parquet", ".dta", ".sav", ".zsav", ".sas7bdat", ".xpt", ".rds")


def read_source(
    path: Path, wanted: Wanted, sheet: str | None = None, encoding: str | None = None
) -> Source:
    ending = path.suffix.lower()
    if ending not in (*_TEXT, *_WORKBOOKS, *_TYPED):
        endings = ", ".join((*_TEXT, *_WORKBOOKS, *_TYPED))
        raise UserError(
            f"{path.name} is not a kind of file that is read. Save it as one of {endings}."
        )
    if not path.is_file():
        raise UserError(f"There is no file {path}. Paths are relative to the study file.")
    require_within(path.name, path.stat().st_size, limits.FILE_BYTES, "bytes")
    if not path.stat().st_size:
        raise UserError(f"{path.name} is empty. Export it again.")
    if sheet and ending not in _WORKBOOKS:
        raise UserError(
            f"`data.sheet` is for files that end in {listed(_WORKBOOKS, 'or')}. Remove it."
        )
    try:
        source = _read(path, wanted, sheet, encoding)
    except (UserError, PermissionError, MemoryError):
        raise
    except Exception as error:  # Each format's library has its own errors for a damaged file.
        raise UserError(
            f"{path.name} cannot be read as a {ending} file, and may be cut off or damaged "
            f"({str(error)[:200] or type(error).__name__}). Export it again."
        ) from error
    if not len(source):
        raise UserError(f"{path.name} has no rows of data below its header. Export it again.")
    return source


def _read(path: Path, wanted: Wanted, sheet: str | None, encoding: str | None) -> Source:
    # Imported on use: together the libraries take a second to load.
    if path.suffix.lower() in _TEXT:
        from netbenefit.intake.formats.delimited import read_delimited

        return read_delimited(path, wanted, encoding)
    if path.suffix.lower() in _WORKBOOKS:
        from netbenefit.intake.formats.workbook import read_workbook

        return read_workbook(path, wanted, sheet)
    from netbenefit.intake.formats.typed import read_typed

    return read_typed(path, wanted, encoding)
