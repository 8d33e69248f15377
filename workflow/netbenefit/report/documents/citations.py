"""The references that text can cite, and checking what it does cite before anything renders."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from netbenefit.report.documents.text import read_text
from netbenefit.resources import TEMPLATES
from netbenefit.study import Study, limits
from netbenefit.study.names import nearest

_ENTRY = re.compile(r"@\w+\s*[{(]\s*([^,\s]+)\s*,")
_NOT_PROSE = re.compile(r"(`+).*?\1|\\.|<\S+>|\]\(\S+\)", re.DOTALL)
# Pandoc's rule: punctuation belongs to a key only between its other characters.
_CITED = re.compile(r"(?<![\w.])@(\w(?:\w|[:.#$%&+?<>~/-](?=\w))*)")


def our_references() -> list[dict[str, Any]]:
    """As CSL JSON."""
    entries = YAML(typ="safe").load(TEMPLATES / "references.yaml")
    references = []
    for key, entry in entries.items():
        authors = [_author(name) for name in entry.pop("authors").split(", ")]
        issued = {"date-parts": [[entry.pop("year")]]}
        references.append(
            {"id": key, "type": "article-journal", "author": authors, "issued": issued} | entry
        )
    return references


def _author(name: str) -> dict[str, str]:
    family, _, initials = name.rpartition(" ")
    if not initials.isupper():
        return {"literal": name.removesuffix(".")}
    return {"family": family, "given": " ".join(f"{letter}." for letter in initials)}


def bibliography_of(study: Study, folder: Path) -> str:
    named = study.about.bibliography
    return read_text(folder / named, limits.BIBLIOGRAPHY_BYTES) if named else ""


def unknown_citations(
    texts: Mapping[str, str], bibliography: str, displays: Collection[str] | None
) -> list[str]:
    """Without `displays`, references to figures and tables go unchecked."""
    keys = {*(entry["id"] for entry in our_references()), *_ENTRY.findall(bibliography)}
    problems = []
    for section, text in texts.items():
        for key in dict.fromkeys(_CITED.findall(_NOT_PROSE.sub(" ", text))):
            is_display = key.startswith(("fig-", "tbl-"))
            if key in keys or (is_display and (displays is None or key in displays)):
                continue
            close = nearest(key, displays or () if is_display else keys)
            what = "a figure or table of this study" if is_display else "in the bibliography"
            advice = f"Did you mean `@{close}`?" if close else "For a plain @, write \\@."
            problems.append(f"{section}.md: `@{key}` is not {what}. {advice}")
    return problems
