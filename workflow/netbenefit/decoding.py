"""Bytes to text, as Excel and Notepad save it."""

from bs4.dammit import UnicodeDammit


def decoded(raw: bytes, encoding: str | None = None) -> tuple[str, str] | None:
    """The text and its encoding: the one named, UTF-8, UTF-16 or Windows-1252. None if not text."""
    if not raw:
        return "", "utf-8"
    found = UnicodeDammit(raw, [encoding] if encoding else [], user_encodings=["utf-8", "cp1252"])
    text = found.unicode_markup
    if text is None or found.contains_replacement_characters or "\0" in text:
        return None
    return text.removeprefix("\ufeff"), found.original_encoding or "utf-8"
