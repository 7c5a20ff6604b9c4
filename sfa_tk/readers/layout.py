"""Where the table lies in a sheet: titles, the header, a row of units, and the data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from itertools import dropwhile

from sfa_tk.readers.cells import (
    filled,
    folded,
    is_missing,
    is_number,
    is_quantity,
    is_time,
    is_value,
    non_numbers,
    tidy,
)
from sfa_tk.readers.sheet import Layout, Row, Sheet

_UNIT = re.compile(
    r"[\[(].*[\])]|.*[%°/²³^].*|-+|units?|deg ?[cf]?|pp[mb]|rpm|sec|min|rad"
    r"|[mµμuckhnd]?(m|g|s|l|v|a|w|n|k|c|h|t|hz|pa|bar|mol)",
    re.IGNORECASE,
)

HeaderTest = Callable[[list[str]], bool]


def find_layout(sheet: Sheet, is_known_header: HeaderTest) -> Layout:
    """Work out the layout from the first rows. Any row that might be data counts as data.

    `is_known_header` is given a row's folded cells, and recognises a header by the names in it,
    even if most are numbers.
    """
    sample = sheet.first_rows()
    # A row's shape is where it has numbers or times, and how far it reaches.
    shapes = [(_value_positions(cells), filled(cells)[-1]) for _, cells in sample]
    # The later rows have the vote, since the details of an export may outnumber a short table.
    counts = Counter(shape for shape in shapes[len(shapes) // 2 :] if shape[0])
    if not counts:
        return _table_of_words(sheet, sample)
    values, reach = max(counts, key=lambda shape: (counts[shape], len(shape[0])))
    typical = [row for row, shape in zip(sample, shapes) if shape == (values, reach)]
    first = next(i for i, shape in enumerate(shapes) if shape[0] >= values and shape[1] >= reach)
    positions = sorted({position for _, cells in typical for position in filled(cells)})
    usual = filled(typical[-1][1])
    usual_at = next(i for i, (_, cells) in enumerate(sample) if filled(cells) == usual)
    if _ends_preamble(sample[:usual_at], usual):
        return _below_header(sample[usual_at - 1], sample[usual_at:], usual)
    words = [i for i in positions if i not in values]
    seen = Counter((i, cells[i].strip()) for _, cells in typical for i in words)

    def may_be_data(cells: list[str]) -> bool:
        # Spaces cut a title into cells too, so there it takes more to make a row data.
        full = set(filled(cells)) == set(positions) and sheet.delimiter != " "
        numbers = sum(i in values and is_value(cell) for i, cell in enumerate(cells))
        return numbers > len(values) / 2 or (full and numbers > 0)

    def has_own_words(cells: list[str], is_typical: bool) -> bool:
        """Tell whether a row shares no label with the data. A word in every row is no label."""
        names = {cell for i, cell in enumerate(cells) if i in values and cell[:1].isalpha()}
        # A column may be called after one of its labels, as "smoker" is.
        if len(names) == len(values) > 1 and not any(map(is_missing, names)) and not is_typical:
            return True
        allowed = (0, 1) if is_typical else (0, len(typical))
        return all(seen[i, cells[i].strip()] in allowed for i in filled(cells))

    # R leaves the column of row names out of the header, and loggers name date and time as one.
    firsts = [cells[0].strip() for _, cells in typical]
    may_be_short = not any(map(is_number, firsts)) or _are_row_names(firsts)
    headers: list[Row] = []
    start = 0
    for at, (number, written) in enumerate(sample[: first + 1]):
        cells = _uncommented(written, sheet.delimiter)
        own_words = has_own_words(cells, shapes[at] == (values, reach))
        may_lack_one = may_be_short or not cells[0]
        names_all = own_words and len(filled(cells)) >= len(positions) - may_lack_one
        below_header = own_words and bool(headers) and start == at
        if names_all and not headers and is_known_header([folded(cell) for cell in cells]):
            headers, start = [(number, cells)], at + 1
        elif at == first:
            break
        elif below_header and _is_units(cells, values, headers[-1][1]):
            start = at + 1
        elif below_header and sample[at - 1][0] > headers[-1][0] and not shapes[at][0]:
            start = at + 1  # below the units, some loggers say how each column was sampled
        elif own_words and _is_header(cells, positions, may_be_short and cells == written):
            headers, start = [*headers, (number, cells)], at + 1
        elif len(positions) > 2 and may_be_data(written) and cells == written:
            break
    if not headers:
        start = next((i for i in range(first) if not _is_title(sample[i][1], positions)), first)
        reached = {i for _, cells in sample[first:] for i in filled(cells) if i <= reach}
        positions = sorted({*positions, *reached})
        return Layout(sample[start:], positions, None, sample[start][0], positions[-1] + 1)
    if start == len(sample):
        raise sheet.error(headers[-1][0], None, "no data follow this header. Add rows below it.")
    return _below_header(_one_header(sheet, headers, positions), sample[start:], positions)


def _table_of_words(sheet: Sheet, sample: list[Row]) -> Layout:
    """Return the layout of a table without numbers. The words of a header do not recur below it."""
    width = max((filled(cells)[-1] + 1 for _, cells in sample[len(sample) // 2 :]), default=0)
    rows = [*dropwhile(lambda row: 2 * len(filled(row[1])) <= width, sample)]
    below = {pair for _, cells in rows[1:] for pair in enumerate(cells)}
    if width < 2 or len(rows) < 3:
        raise ValueError(
            f"{sheet.place} holds no table of numbers or categories. It needs a row for each "
            "sample, with its cells separated by commas, semicolons or tabs."
        )
    if sheet.reading.header == "yes" or (
        not sheet.reading.header and 2 * len(below.intersection(enumerate(rows[0][1]))) < width
    ):
        return _below_header(rows[0], rows[1:], [*range(width)])
    return Layout(rows, [*range(width)], None, rows[0][0], width)


def _ends_preamble(rows: list[Row], positions: list[int]) -> bool:
    """Tell whether these rows are settings such as ``Samples, 60, 60``, and then a header."""
    above = [cells for _, cells in rows[:-1]]
    return (
        any(sum(map(is_number, cells)) > 1 for cells in above)
        and all(cells[0].strip() and not is_quantity(cells[0]) for cells in above)
        and not any(_is_header(cells, positions, False) for cells in above)
        and _is_header(rows[-1][1], positions, False)
    )


def _value_positions(cells: list[str]) -> frozenset[int]:
    words = (position for position, cell in non_numbers(cells) if not is_time(cell))
    return frozenset(range(len(cells))).difference(words)


def _one_header(sheet: Sheet, headers: list[Row], positions: list[int]) -> Row:
    """Return the header that tells the columns apart, beside titles, groups or formats."""
    if len(headers) > 1 and len(positions) > 2 and sheet.delimiter != " ":
        upper, lower = ([cells[i] for i in filled(cells)] for _, cells in headers[-2:])
        if len(set(upper)) >= len(positions):
            if len(set(lower)) < len(lower):
                return headers[-2]
            problem = f"this row and row {headers[-2][0]} both look like headers. Keep one."
            raise sheet.error(headers[-1][0], positions[0], problem)
    return headers[-1]


def _below_header(header: Row, rows: list[Row], positions: list[int]) -> Layout:
    number, cells = header
    if filled(cells) == positions[:-1] and positions[0] == 0:
        cells = ["", *cells]
    least_width = min(max(len(row) for _, row in rows), filled(cells)[-1] + 1)
    least_width = max(least_width, positions[-1] + 1)
    positions = sorted({*positions, *filled(cells)})
    names = [tidy(cells[i]) if i < len(cells) else "" for i in positions]
    if names[0] == "Unnamed: 0":
        names[0] = ""
    return Layout(rows, positions, names, number, least_width)


def _are_row_names(cells: list[str]) -> bool:
    fractions = (is_number(cell) and not cell.isdecimal() for cell in cells)
    return len(set(cells)) == len(cells) and not any(fractions)


def _uncommented(cells: list[str], delimiter: str | None) -> list[str]:
    """Drop the mark that NumPy and MATLAB users put before a header."""
    first = cells[0].lstrip("#% ") or ("" if delimiter == " " else cells[0])
    return [first, *cells[1:]] if first or delimiter != " " else cells[1:] or cells


def _is_header(cells: list[str], positions: list[int], may_be_short: bool) -> bool:
    # A column of row names may lack its name, which leaves a gap at either end.
    used = set(filled(cells))
    short = may_be_short and len(positions) > 2 and used == set(positions[:-1])
    if not (short or used >= set(positions[1:] or positions)):
        return False
    names = [cells[i] for i in used]
    if any(map(is_value, names)) or 2 * sum(any(map(str.isalpha, n)) for n in names) <= len(names):
        return False
    # "Na" is sodium, but a row of such marks is a row of missing values.
    return sum(map(is_missing, names)) < len(names) / 2 - (len(names) > 2) / 2


def _is_units(cells: list[str], values: frozenset[int], header: list[str]) -> bool:
    """Tell whether the row below a header gives units. One known unit vouches for the rest."""
    units = [cells[i].strip() for i in filled(cells) if i in values]
    names = [header[i] for i in filled(header)]
    return (
        len(set(names)) == len(names) >= len(filled(cells)) - (not header[0])
        and not any(is_value(unit) and unit != "1" for unit in units)
        and any(_UNIT.fullmatch(u) and not (is_missing(u) or u[0].isdigit()) for u in units)
        # Dashes beside a label or a time are missing values.
        and (set(units) != {"-"} or {cells[i].strip() for i in filled(cells)} == {"-"})
    )


def _is_title(cells: list[str], positions: list[int]) -> bool:
    used, numbers = filled(cells), sum(map(is_number, cells))
    if cells[used[0]].lstrip().startswith(("#", "%")) and not is_missing(cells[used[0]]):
        return len(used) != len(positions) or numbers < len(positions) - 2
    return len(used) == 1 and used[0] <= positions[0] and not any(map(is_value, cells))
