"""Arrow's parser, which serves large files, gives what the plain parsers give."""

import pytest
from numpy.testing import assert_array_equal

from sfa_tk.readers import text_sheet
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal, Reading

pytest.importorskip("pyarrow")

ROWS = [f"{i},{i * 37 % 11}.25,{i * 13 % 7}e-3,n{i % 3}" for i in range(400)]
CLEAN = "\n".join(["time,u,v,note", *ROWS]) + "\n"
LATE = ROWS[350]
# The text, and whether Arrow may read it.
FILES = {
    "clean": (CLEAN, True),
    "no last newline": (CLEAN.strip(), True),
    "Windows": ("\ufeff" + CLEAN.replace("\n", "\r\n"), True),
    "title": ('A "plain" title\n\n' + CLEAN, False),
    "title without quotes": ("A title\n\n" + CLEAN, True),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ","), True),
    "gaps": (CLEAN.replace(LATE, "350,,,n1"), True),
    "quotes": (CLEAN.replace("n1", '"n,1"'), True),
    "bare delimiters at the end": (CLEAN + ",,,\n\n", True),
    "a blank line within": (CLEAN.replace(LATE, "\n" + LATE), False),
    "a new word for a gap": (CLEAN.replace(LATE, "350,NA,1,n1"), False),
    "an open quote": (CLEAN.replace(LATE, '350,1,1,"n1'), False),
    "a quote over two lines": (CLEAN.replace(LATE, '350,1,1,"n\n1"'), False),
    "infinity": (CLEAN.replace(LATE, "350,inf,1,n1"), False),
    "a short row": (CLEAN.replace(LATE, "350,1"), False),
}


def outcome(path):
    try:
        log = read_table(path, Reading(), Goal.LOG)
    except ValueError as error:
        return [str(error)]
    return [log.x, log.row_numbers, log.times, log.columns[-1].cells]


@pytest.mark.parametrize(("text", "regular"), FILES.values(), ids=FILES)
def test_the_same_rows_or_the_same_error(text, regular, tmp_path, monkeypatch):
    path, blocks = tmp_path / "log.csv", []
    path.write_bytes(text.encode())
    expected, arrow_block = outcome(path), text_sheet._arrow_block

    def watched(*arguments):
        blocks.append(arrow_block(*arguments))
        return blocks[-1]

    monkeypatch.setattr(text_sheet, "_ARROW_BYTES", 0)
    monkeypatch.setattr(text_sheet, "_arrow_block", watched)
    for found, wanted in zip(outcome(path), expected, strict=True):
        assert_array_equal(found, wanted)
    assert (blocks[0] is not None) == regular
