"""SHA-256 of files and of plain values."""

import hashlib
import json
from pathlib import Path


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_hashes(folder: Path) -> dict[str, str]:
    """Every file below the folder, by its relative path."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): file_hash(path) for path in files}


def digest(*values: object) -> str:
    """A short name for JSON values. Key order counts: it is the order of models and decisions."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:16]
