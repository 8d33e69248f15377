"""What jobs tell the user. It goes through a file, as a job may be on another machine."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from netbenefit.errors import UserError
from netbenefit.pipeline.layout import PROGRESS


def say(*lines: str) -> None:
    with PROGRESS.open("a", encoding="utf-8") as file:
        file.write("".join(f"{line}\n" for line in lines))


def plainly(error: UserError | OSError) -> str:
    """A full disk or a folder that cannot be written is the user's to mend, like a mistake."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename2 or error.filename or 'A file'}: {error.strerror}."
    return str(error)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def relayed(private: Path, terminal: TextIO) -> Iterator[None]:
    """Print what jobs say until the block ends."""
    path = private / PROGRESS
    path.write_bytes(b"")
    ended = threading.Event()

    def relay() -> None:
        position, last = 0, False
        while not last:
            last = ended.wait(0.2)
            # Opened anew each time, or a network file system may not show the new lines.
            with path.open("rb") as file:
                file.seek(position)
                lines, newline, _ = file.read().rpartition(b"\n")
            position += len(lines + newline)
            print((lines + newline).decode(), end="", file=terminal, flush=True)

    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
