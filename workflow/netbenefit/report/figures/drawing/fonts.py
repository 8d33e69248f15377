"""Choosing fonts that have every character of a text, and measuring and wrapping it."""

import unicodedata
from functools import cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.textpath import text_to_path

from netbenefit.errors import UserError

# Journals ask for Arial, whose metrics Liberation Sans shares. DejaVu Sans comes with matplotlib.
PREFERRED = ("Arial", "Liberation Sans", "DejaVu Sans")
SIZE = 8.0
SMALL = 7.0
LEADING = 1.25


def line_height(size: float = SIZE) -> float:
    return size * LEADING / 72


@cache
def _characters(path: str) -> frozenset[str]:
    return frozenset(map(chr, font_manager.get_font(path).get_charmap()))


@cache
def _bases() -> list[str]:
    installed = set(fontManager.get_font_names())
    return [family for family in PREFERRED if family in installed]


def _characters_of(family: str) -> frozenset[str]:
    return _characters(font_manager.findfont(FontProperties(family=[family])))


@cache
def _all_families() -> list[str]:
    """With the fonts installed since matplotlib last listed them."""
    known = {font.fname for font in fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):
        try:
            fontManager.addfont(path)
        except (OSError, RuntimeError):  # A bitmap or damaged font, which matplotlib also skips.
            continue
    # Last Resort has a box for every character, and TeX's fonts have their own encodings.
    names = {
        font.name
        for font in fontManager.ttflist
        if not Path(font.fname).name.startswith(("LastResort", "cm", "STIXNonUni"))
    }
    return sorted(names, key=lambda name: ("Sans" not in name, name))


def _families(text: str) -> list[str]:
    families = _bases()[:1]
    lacking = {c for c in text if unicodedata.category(c) not in ("Cc", "Cf")}
    lacking -= _characters_of(families[0])
    for family in [*_bases(), *_all_families()] if lacking else []:
        if found := lacking & _characters_of(family):
            families.append(family)
            lacking -= found
        if not lacking:
            break
    if lacking:
        first = min(lacking)
        raise UserError(
            f"No installed font can draw {first!r} (U+{ord(first):04X}) in the figures' label "
            f"{text!r}. Install a font that has it, such as one of the Noto family, or change "
            "the label."
        )
    return families


@cache
def font_for(text: str, size: float = SIZE, bold: bool = False) -> FontProperties:
    families = _families(text)
    # A font for another script seldom has a bold face.
    weight = "bold" if bold and len(families) == 1 else "normal"
    return FontProperties(family=families, size=size, weight=weight)


@cache
def width_of(text: str, size: float = SIZE, bold: bool = False) -> float:
    """Of one line, in inches."""
    font = font_for(text, size, bold)
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]) / 72


def wrap(text: str, width: float, size: float = SIZE, bold: bool = False) -> list[str]:
    """Lines no wider than `width`, broken at spaces, or inside a word that is wider itself."""
    words = [word for word in "".join(map(_printable, text)).split(" ") if word]
    if not words:
        return []
    font_for(" ".join(words), size, bold)  # So that a refusal quotes the whole label.
    if width_of(" ".join(words), size, bold) <= width:
        return [" ".join(words)]
    lines = [""]
    for word in words:
        if width_of(joined := f"{lines[-1]} {word}".lstrip(" "), size, bold) <= width:
            lines[-1] = joined
        elif width_of(word, size, bold) <= width:
            lines.append(word)
        else:
            lines[-1] += " " if lines[-1] else ""
            for character in word:
                if width_of(lines[-1] + character, size, bold) > width:
                    lines.append("")
                lines[-1] += character
    return [line.rstrip(" ") for line in lines if line]


def _printable(character: str) -> str:
    return " " if unicodedata.category(character) in ("Cc", "Zl", "Zp") else character
