"""What the text of a single cell may be: a number, a time, a mark of a missing value."""

from __future__ import annotations

import operator
import re
import unicodedata
from collections.abc import Iterator
from itertools import compress

_NUMBER = re.compile(r"\s*[-+−]?(\d+(\.\d*|,\d+)?|[.,]\d+)([eE][-+−]?\d+)?\s*")
# A number in a form that is not read, as in "5 kg", "$3", "(2)" or "<0.1".
_QUANTITY = re.compile(
    r"[\s$€£(<>=≤≥~+−-]*[.,]?\d[\d\s.,_'’]*([eEdD][-+]?\d+|[^\d_]{0,8}|\D{1,6}[23])"
)
_MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "<na>"}
_ERROR = re.compile(r"#[A-Z_/0]{3,}[!?]|Err:\d+")
# Stands for a formula that was saved without its value.
NO_VALUE = "#NO_VALUE!"

MONTHS = "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"
MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*\.?"
_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)|\d{4}-\d\d|\d{8}(?=[T _:-]\d)"
    rf"|\d\d?[-/. ]*{MONTH}[-/, ]*(?:\d{{4}}|\d\d)|{MONTH}[ -]\d\d?[-, ]+\d{{4}}"
    rf"|\d{{4}}[-/ ]{MONTH}[-/ ]\d\d?|(?:{MONTH}[-/ ]|\d\d?/)(?:19|20)\d\d"
)
_CLOCK = (
    r"(?:\d+ days?,? )?\d+:\d\d(?::\d\d(?:[.,:]\d+)?)?|\d\d?[-.]\d\d[-.]\d\d"
    r"|(?<=\d[T _:-])(?:\d\d){1,3}"
)
ZONE = r"\s*(?:Z|UTC|(?-i:[A-Z]{2,3}T))?\s*(?:([-+])(\d\d?)(?::?(\d\d))?)?"
TIME = re.compile(
    rf"\s*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?:(?P<date>{_DATE})(?!\d)[-:]?)?[T_,\s]*"
    rf"(?:(?P<clock>(?:{_CLOCK})(?:\s*[ap]m)?){ZONE})?"
    r"\s*",
    re.IGNORECASE,
)


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number, with a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(cell) is not None


def is_time(cell: str) -> bool:
    """Tell whether a cell is a date, a time of day, or both."""
    match = TIME.fullmatch(cell)
    return bool(match and (match["date"] or match["clock"]))


def is_value(cell: str) -> bool:
    """Tell whether a cell is a number or a time, and so no name."""
    return is_number(cell) or is_time(cell)


def non_numbers(cells: list[str]) -> Iterator[tuple[int, str]]:
    """Yield the cells that are no numbers with their positions, at little cost for the others."""
    return compress(enumerate(cells), map(operator.not_, map(_NUMBER.fullmatch, cells)))


def is_quantity(cell: str) -> bool:
    """Tell whether a cell is meant as a number, even if it cannot be read as one."""
    return is_number(cell) or _QUANTITY.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    """Tell whether a cell is empty or holds a usual mark for a missing value."""
    return cell.strip().lower() in _MISSING


def is_error(cell: str) -> bool:
    """Tell whether a cell holds a spreadsheet's error, such as ``#REF!``."""
    return _ERROR.fullmatch(cell.strip()) is not None


def with_points(text: str) -> str:
    """Spell a number as Python reads it."""
    return text.replace(",", ".").replace("−", "-")


def tidy(text: str) -> str:
    """Remove stray spaces, and write accents in one way."""
    return unicodedata.normalize("NFC", " ".join(text.replace("\0", "").split()))


def folded(name: str) -> str:
    """Return the form in which the names of columns are compared."""
    return tidy(name).casefold()


def filled(cells: list[str]) -> list[int]:
    """Return the positions of the cells that are not blank."""
    return [position for position, cell in enumerate(cells) if cell.strip()]
