"""The subcommands and their options."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from sfa_tk import __version__
from sfa_tk.command.console import complain

_EXAMPLES = """examples:
  sfa-tk classify trees.csv --save trees.npz
  sfa-tk apply trees.npz new_trees.csv --out answers.csv
  sfa-tk regress batches.csv --target yield --plot fit.png
  sfa-tk slow air.csv --plot slow.png
  sfa-tk monitor january.csv february.csv

"sfa-tk COMMAND --help" lists a command's options."""

_SEQUENCES = "machines or runs, each with its own sequence"
_TARGET = "a column of numbers to predict"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        complain(f"error: {message}. See {self.prog} --help.")
        self.exit(2)


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of the whole command line."""
    parser = _Parser(
        prog="sfa-tk",
        description="Slow Feature Analysis on your own files.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"sfa-tk {__version__}")
    subcommands = parser.add_subparsers(dest="subcommand", metavar="COMMAND", required=True)

    def subcommand(name: str, summary: str) -> argparse.ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}."
        return subcommands.add_parser(name, help=summary, description=description)

    sub = subcommand("classify", "learn classes, and report the cross-validated error")
    _file(sub, "table", "TABLE", "a table with a label column, or recordings")
    _repeated(sub, "--label", "the column of classes (default: the last)")
    sub.add_argument("--balanced", action="store_true", help="give rare classes equal weight")
    _add_learning(sub, "the confusion matrix and the classes")
    about = "two or three channels, with commas between, that are a vector in space"
    _repeated(_add_recordings(sub), "--spatial", about, "CHANNELS")

    sub = subcommand("regress", "learn to predict numbers, and report the cross-validated error")
    _file(sub, "table", "TABLE", "a table with a column of targets")
    _repeated(sub, "--target", f"{_TARGET} (default: the last)", dest="label")
    _add_learning(sub, "the predicted against the true values")

    sub = subcommand("slow", "find the slow features of a sensor log")
    _file(sub, "log", "LOG", "a table with a row for each time")
    _number(sub, "--features", "how many to find (default: up to 5)", 1)
    _number(sub, "--degree", "of the polynomials (default: 1, for weighted sums)", 1, 1)
    _number(sub, "--lag", "rows between the two that are compared (default: 1)", 1, 1)
    _number(sub, "--delays", "earlier rows that are inputs too (default: 0)", 0, 0)
    _add_outputs(sub, "the slow features of each row", "the slow features")
    _add_reading(sub, _SEQUENCES)

    sub = subcommand("monitor", "learn a normal process, and list the alarms")
    _file(sub, "normal", "NORMAL", "a log of normal operation, or a saved monitor")
    _file(sub, "new", "NEW", "the logs to check (default: the normal ones)", nargs="*")
    _repeated(sub, "--normal", "a further log of normal operation", "LOG", dest="more", type=_path)
    about = "take the rows of NEW between two times, or row numbers, as normal; needs --save"
    _repeated(sub, "--accept", about, ("FROM", "TO"), nargs=2)
    _repeated(sub, "--shelve", "a sensor to stop watching", "SENSOR")
    _repeated(sub, "--unshelve", "a shelved sensor to watch again", "SENSOR")
    about = "share of rows that may raise an alarm while the process is unchanged (default: 0.01)"
    sub.add_argument("--false-alarm-rate", metavar="RATE", type=_rate, help=about)
    _add_outputs(sub, "each row's alarm and statistics", "the control charts")
    _add_reading(sub, _SEQUENCES)

    sub = subcommand("apply", "run a saved model on new data, which are read as in training")
    _file(sub, "model", "MODEL", "a file that --save or the toolkit has written")
    _file(sub, "table", "TABLE", "a table, a log or recordings")
    _repeated(sub, "--label", "the column of classes, to count the errors")
    _repeated(sub, "--target", f"{_TARGET}, to measure the error", dest="label")
    about = "for a model of sfaClassModel, its gFilename and xFilename"
    _file(sub, "--classifiers", "FILE", about, nargs=2)
    _add_outputs(sub, "the results, which are printed otherwise", "the results", save=False)
    _add_reading(sub, _SEQUENCES)
    _add_recordings(sub)

    sub = subcommand("show", "describe a saved model")
    _file(sub, "model", "MODEL", "a file that --save or the toolkit has written")
    return parser


def _add_learning(parser: argparse.ArgumentParser, plot: str) -> None:
    _number(parser, "--folds", "parts that are tested in turn; 0 only trains (default: 5)", 0, 5)
    _add_outputs(parser, "the cross-validated predictions", plot)
    _add_reading(parser, "people, sessions or batches, which are tested as wholes")


def _add_outputs(parser: argparse.ArgumentParser, table: str, plot: str, save: bool = True) -> None:
    group = parser.add_argument_group("outputs")
    if save:
        _file(group, "--save", "MODEL", "save the model, for example as model.npz")
    _file(group, "--out", "TABLE", f"a .csv or .tsv file for {table}")
    _file(group, "--plot", "FILE", f"a .png, .pdf or .svg file for {plot}")


def _add_reading(parser: argparse.ArgumentParser, groups: str) -> None:
    about = "A COLUMN is a name, or a number from 1. Repeat an option to give several."
    group = parser.add_argument_group("reading", about)
    _repeated(group, "--group", f"the column of {groups}")
    _repeated(group, "--time", "the times, or a date and then a time")
    _repeated(group, "--sensor", "the sensor's name, in a table with one reading in each row")
    _repeated(group, "--category", "numbers that are codes of categories")
    _repeated(group, "--ignore", "a column to leave out")
    _repeated(group, "--keep", "a column to use, whatever it looks like")
    _repeated(group, "--missing", "a mark of missing values, like -200, or none", "VALUE")
    add = group.add_argument
    add("--dates", choices=["dmy", "mdy", "ymd"], help="the order of day, month and year")
    add("--header", choices=["yes", "no"], help="whether a first row of numbers is the header")
    add("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add("--encoding", help="of text files (default: UTF-8)")
    add("--sheet", help="a workbook's sheet, by name or number")


def _add_recordings(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group("recordings")
    _repeated(group, "--recording", "a column that names the recording in a long table")
    about = "each row is a recording of one channel"
    group.add_argument("--row-recordings", action=argparse.BooleanOptionalAction, help=about)
    _number(group, "--window", "cut the recordings into pieces of N steps; 0 leaves them whole", 0)
    _number(group, "--step", "steps from one piece to the next (default: the window's)", 1)
    return group


def _file(parser: Any, name: str, metavar: str, about: str, **settings: Any) -> None:
    parser.add_argument(name, metavar=metavar, type=_path, help=about, **settings)


def _repeated(parser: Any, name: str, about: str, metavar: Any = "COLUMN", **settings: Any) -> None:
    parser.add_argument(name, metavar=metavar, action="append", help=about, **settings)


def _number(parser: Any, name: str, about: str, least: int, default: int | None = None) -> None:
    parser.add_argument(name, metavar="N", type=partial(_count, least), default=default, help=about)


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _count(least: int, text: str) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {least} or more")
    return int(text)


def _rate(text: str) -> float:
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share such as 0.01 or 1%") from None
