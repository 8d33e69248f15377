"""Reading a file's bytes, and stopping as soon as they pass a limit."""

import bz2
import gzip
import lzma
from collections.abc import Iterator
from pathlib import Path

from netbenefit.errors import UserError
from netbenefit.intake.source import require_within
from netbenefit.study import limits

# R writes any of these under the one ending .rds.
_PACKINGS = {b"\x1f\x8b": gzip, b"BZh9": bz2, b"\xfd7zXZ": lzma}


def require_modest_expansion(path: Path, unpacked: int, limit: int = limits.FILE_BYTES) -> None:
    require_within(path.name, unpacked, limit, "bytes once unpacked")
    if unpacked > max(limits.EXPANSION_FROM, limits.EXPANSION * path.stat().st_size):
        raise UserError(
            f"{path.name} unpacks to more than the limit of {limits.EXPANSION} times its size. "
            "If it really is a cohort, save it as an uncompressed CSV file."
        )


def chunks_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        start, size = file.peek(8), 0
        packing = next((kind for mark, kind in _PACKINGS.items() if start.startswith(mark)), None)
        stream = packing.open(file) if packing else file
        while chunk := stream.read(1 << 24):
            size += len(chunk)
            require_modest_expansion(path, size)
            yield chunk
