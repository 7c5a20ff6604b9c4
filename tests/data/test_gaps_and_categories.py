"""Words, marks, blanks and categories: the command takes and reports them, dataLoad refuses."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

from sfa_tk import dataLoad
from sfa_tk.readers.labels import typed_labels
from sfa_tk.readers.reading import Goal

RNG = np.random.default_rng(0)
X = RNG.normal(20, 1, (400, 2)).round(2)
TIMES = pd.date_range("2024-03-14", periods=400, freq="h")
LOG = pd.DataFrame({"time": TIMES, "a": X[:, 0], "b": X[:, 1]})
KINDS = RNG.choice(["ash", "elm"], 400)
TABLE = LOG[["a", "b"]].assign(kind=KINDS)


def spoilt(frame, column, cells):
    frame = frame.astype({column: object})
    frame.loc[list(cells), column] = list(cells.values())
    return frame


def test_words_among_numbers_are_gaps(read):
    rows = spoilt(LOG, "a", {3: "Bad", 350: "Bad", 351: "#DIV/0!"})
    table = read(spoilt(rows, "b", {390: "Scan Timeout", 391: "INF"}))
    assert np.argwhere(np.isnan(table.x)).tolist() == [
        [3, 0],
        [350, 0],
        [351, 0],
        [390, 1],
        [391, 1],
    ]
    assert table.notes == [
        "Words taken as gaps, in a, b: Bad (2), #DIV/0! (1), Scan Timeout (1), INF (1)"
    ]


@pytest.mark.parametrize("start", ["Bad", None])
def test_a_sensor_that_starts_late(read, start):
    rows = spoilt(LOG, "a", dict.fromkeys(range(320), start))
    assert "Left out: a (80% missing)" in read(rows).report()
    assert_array_equal(read(rows, keep=["a"]).x[320:], X[320:])


@pytest.mark.parametrize("cell", ["<0.1", "1.2.3", "1.5D+03", "5 kg", "１．５", "2024-01-05"])
def test_another_notation_is_an_error_that_lists_all_columns(read, cell):
    rows = spoilt(spoilt(LOG, "a", {380: cell}), "b", {7: cell})
    with pytest.raises(ValueError, match=r"row 9, column 3: .* trouble are 'a', 'b'"):
        read(rows)
    assert np.isnan(read(rows, missing=[cell]).x).sum() == 2


def test_nothing_in_an_unused_column_stops_the_work(read):
    late = np.where(np.arange(400) == 399, "Logger stopped", "")
    notes = np.where(np.arange(400) == 5, "two\nlines", "")
    rows = LOG.assign(junk=["1,5", "2.5", "<3", "Total"] * 100, end=late, other=notes)
    assert_array_equal(read(rows, ignore=["junk"]).x, X)
    assert_array_equal(read(rows, like=read(LOG)).x, X)


def test_lines_that_are_no_data_are_reported(read):
    lines = LOG.to_csv(index=False).splitlines(keepends=True)
    text = "".join([*lines[:9], "# restart\n", *lines[9:200], lines[0], *lines[200:], ",,7\n"])
    table = read(text + "2024-04-01 00:00:00,2")
    assert_array_equal(table.x, X)
    assert table.notes == [
        "Rows left out as remarks, or as cut short: 2 (the first is row 10)",
        "Rows left out as repeats of the header: 1 (row 202)",
        "Rows left out for want of a time: 1 (row 404)",
    ]
    with pytest.raises(ValueError, match=r"row 3, column 3: this row does not fit"):
        read("".join([*lines[:2], "2024-04-01 00:00:00,2\n", *lines[2:]]))


def test_a_preamble_with_numbers_and_a_word_in_every_row(read):
    preamble = "Writer\t2\nSamples\t400\t400\nDelta\t0.1\t0.1\nX\ta\tb\tComment\n"
    assert_array_equal(read(preamble + "".join(f"\t{a}\t{b}\n" for a, b in X)).x, X)
    assert read(LOG.assign(eor="eor")).names == ["a", "b"]


@pytest.mark.parametrize("mark", [-7999, 999.9, 65535])
def test_marks(read, tmp_path, mark):
    rows = spoilt(TABLE, "b", dict.fromkeys(range(8, 400, 4), mark))
    table = read(rows, Goal.CLASSES)
    assert np.isnan(table.x).sum() == 98
    assert f"Marks taken as gaps: {mark} in column 'b' (98 rows)" in table.notes[0]
    assert read(rows, Goal.CLASSES, missing=["none"]).x[8, 1] == mark
    savemat(tmp_path / "t.mat", {"x": rows[["a", "b"]].to_numpy(float), "realclass": KINDS})
    for name in ("log.csv", "t.mat"):
        pars = {"dataset": tmp_path / name, "tstfrac": 0}
        with pytest.raises(ValueError, match=rf"{mark} in column .*pars.missing to 'none'"):
            dataLoad({}, pars)
        assert dataLoad({}, {**pars, "missing": "none"})[0][8, 1] == mark


def test_the_largest_float_as_a_mark(read):
    table = read(spoilt(LOG, "a", dict.fromkeys([3, 9], -np.finfo(float).max)))
    assert np.argwhere(np.isnan(table.x)).tolist() == [[3, 0], [9, 0]]


def test_a_dead_sensor_holds_only_the_mark(read):
    assert read(spoilt(LOG, "a", dict.fromkeys([3, 9], -7999)).assign(b=-7999)).names == ["a"]


def test_a_pump_that_rests_at_zero_is_data(read):
    assert not np.isnan(read(spoilt(LOG, "a", dict.fromkeys(range(90), 0))).x).any()


def test_categories_gaps_and_rows_without_a_label(read, tmp_path):
    soil, doors = RNG.choice(["clay", "sand", "?"], 400), RNG.choice(["2", "4", "5more"], 400)
    rows = TABLE.assign(soil=soil, doors=doors, zone=np.arange(400) % 3).iloc[:, [0, 1, 3, 4, 5, 2]]
    rows = spoilt(spoilt(rows, "a", {1: None}), "kind", {0: None})
    table = read(rows, Goal.CLASSES, category=["zone"])
    expected = rows[1:].drop(columns="kind").astype({"zone": str}).replace({"?": None})
    assert (
        pd.DataFrame(table.inputs()).fillna("").values.tolist()
        == expected.fillna("").values.tolist()
    )
    assert table.labels.tolist() == KINDS[1:].tolist()
    unknown = np.sum(soil[1:] == "?")
    assert table.report()[2:] == [
        "Categories (levels): soil (2), doors (3), zone (3)",
        "Rows left out for want of a label: 1 (row 2)",
        f"Missing cells ({unknown + 1}): soil ({unknown}), a (1)",
    ]
    rows[2:].to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(ValueError, match=r"'soil', 'doors'.*SFAClassifier and the command"):
        dataLoad({}, {"dataset": tmp_path / "t.csv"})


@pytest.mark.parametrize("header", [True, False])
def test_a_table_of_words_alone(read, header):
    rows = pd.DataFrame(RNG.choice(list("xob"), (40, 3)), columns=["top", "mid", "low"])
    text = rows.assign(kind=KINDS[:40]).to_csv(index=False, header=header, sep=";")
    table = read(text, Goal.CLASSES)
    assert (table.inputs().tolist(), table.has_header) == (rows.values.tolist(), header)


def test_a_column_that_is_called_after_one_of_its_labels(read):
    assert_array_equal(read(TABLE.rename(columns={"kind": "ash"}), Goal.CLASSES).x, X)


def test_a_total_is_no_row_with_a_gap(read):
    with pytest.raises(ValueError, match="row 402, column 1: 'Total' looks like a summary"):
        read(LOG[["a", "b"]].to_csv(index=False) + "Total,8000\n")


def test_columns_without_names(read):
    ids = 1_000_000 + RNG.integers(1, 9999, 400).cumsum()
    assert_array_equal(read(TABLE.set_axis(ids).to_csv(header=False), Goal.CLASSES).x, X)
    table = read(TABLE.set_index("kind").to_csv(index_label=False), Goal.CLASSES)
    assert (table.names, table.labels.tolist()) == (["a", "b"], KINDS.tolist())


def test_a_numeric_copy_of_the_labels(read):
    table = read(TABLE.assign(code=(KINDS == "ash") * 2.5), Goal.CLASSES, label=["kind"])
    assert "Left out: code (the labels in another form)" in table.report()


def test_numeric_targets(read):
    rows = spoilt(LOG.assign(c=X[::-1, 0], note="x"), "c", {4: -999, 5: -999, 6: None})
    kept = ~np.isin(np.arange(400), [4, 5, 6])
    table = read(rows, Goal.TARGETS)
    assert_array_equal(np.c_[table.x, table.targets], np.c_[X, X[::-1, 0]][kept])
    assert_array_equal(table.times, TIMES[kept])
    assert_array_equal(read(rows, Goal.TARGETS, label=["b", "a"]).targets, X[:, ::-1])


@pytest.mark.parametrize("labels", [["007", "8"], ["3.1", "3.10"], ["2E5", "1"]])
def test_codes_stay_as_written(labels):
    assert typed_labels(np.array(labels))[0].tolist() == labels
