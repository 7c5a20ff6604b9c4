"""The cells of an .xlsx sheet that the workbook reader would give as empty, though they are not."""

from __future__ import annotations

import io
import re
from xml.etree import ElementTree
from zipfile import ZipFile

from sfa_tk.readers.cells import NO_VALUE

# Parsing is slow, so it is left to sheets in which a formula ends without a value, or with errors.
_WORTH_PARSING = re.compile(rb'(?:</f>|<f [^>]*/>)\s*(?:</c>|<v\s*/>|<v></v>)| t="e"')


def unread_cells(content: bytes, title: str) -> dict[tuple[int, int], str]:
    """Return the errors and the formulas without a value, by row and column from 0."""
    with ZipFile(io.BytesIO(content)) as archive:
        xml = archive.read(_part_name(archive, title))
    if not _WORTH_PARSING.search(xml):
        return {}
    found = {}
    for cell in ElementTree.fromstring(xml).iterfind(".//{*}c[@r]"):
        kind, value = cell.get("t"), cell.findtext("{*}v")
        if kind == "e" and value:
            found[_place(cell.attrib["r"])] = value
        # A formula of the kind "str" may well have the empty text as its value.
        elif not value and kind != "str" and cell.find("{*}f") is not None:
            found[_place(cell.attrib["r"])] = NO_VALUE
    return found


def _part_name(archive: ZipFile, title: str) -> str:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    sheet = next(s for s in book.iterfind(".//{*}sheet") if s.get("name") == title)
    key = next(value for name, value in sheet.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _place(reference: str) -> tuple[int, int]:
    """Turn a reference such as AB12 into a row and a column from 0."""
    letters, column = reference.rstrip("0123456789"), 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(reference[len(letters) :]) - 1, column - 1
