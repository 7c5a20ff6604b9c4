"""The subcommands and their options."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any, NoReturn

from sfa_tk.command.console import complain

_EXAMPLES = """examples:
  sfa-tk classify trees.csv --save trees.npz
  sfa-tk apply trees.npz new_trees.csv --out answers.csv
  sfa-tk slow air.csv --missing -200 --plot slow.png
  sfa-tk monitor january.csv february.csv

"sfa-tk COMMAND --help" lists a command's options."""

_LABEL = "the column of classes"
_RECORDING = "a column that names the recording in a long table; repeat it if it takes several"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        complain(f"error: {message}. See {self.prog} --help.")
        self.exit(2)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("sfa-tk", version("sfa_tk"))
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of the whole command line."""
    parser = _Parser(
        prog="sfa-tk",
        description="Slow Feature Analysis on your own files.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subcommands = parser.add_subparsers(dest="subcommand", metavar="COMMAND", required=True)

    def subcommand(name: str, summary: str) -> argparse.ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}."
        return subcommands.add_parser(name, help=summary, description=description)

    sub = subcommand("classify", "learn classes, and report the cross-validated error")
    about = "a table with a label column, or a folder with a folder of recordings for each class"
    sub.add_argument("table", metavar="TABLE", type=_path, help=about)
    sub.add_argument(
        "--label", metavar="COLUMN", action="append", help=f"{_LABEL} (default: the last)"
    )
    sub.add_argument("--recording", metavar="COLUMN", action="append", help=_RECORDING)
    about = "parts that are tested in turn; 0 only trains (default: 5)"
    sub.add_argument("--folds", metavar="N", type=_count, default=5, help=about)
    sub.add_argument("--balanced", action="store_true", help="give rare classes equal weight")
    _add_outputs(sub, "the cross-validated predictions", "the confusion matrix and the classes")
    _add_reading(sub, "people or sessions, which are tested as wholes")

    sub = subcommand("slow", "find the slow features of a sensor log")
    sub.add_argument("log", metavar="LOG", type=_path, help="a table with a row for each time")
    about = "how many to find (default: up to 5)"
    sub.add_argument("--features", metavar="N", type=_positive, help=about)
    about = "of the polynomials (default: 1, for weighted sums)"
    sub.add_argument("--degree", metavar="N", type=_positive, default=1, help=about)
    about = "rows between the two that are compared (default: 1)"
    sub.add_argument("--lag", metavar="N", type=_positive, default=1, help=about)
    about = "earlier rows that are inputs too (default: 0)"
    sub.add_argument("--delays", metavar="N", type=_count, default=0, help=about)
    _add_outputs(sub, "the slow features of each row", "the slow features")
    _add_reading(sub, "machines or runs, each with its own sequence")

    sub = subcommand("monitor", "learn a normal process, and list the alarms")
    about = "a log of normal operation, or a saved monitor"
    sub.add_argument("normal", metavar="NORMAL", type=_path, help=about)
    about = "the logs to check (default: the normal ones)"
    sub.add_argument("new", metavar="NEW", type=_path, nargs="*", help=about)
    about = "a further log of normal operation; repeat it for several"
    sub.add_argument(
        "--normal", dest="more", metavar="LOG", type=_path, action="append", help=about
    )
    about = "take the rows of NEW between two times, or row numbers, as normal; needs --save"
    sub.add_argument("--accept", metavar=("FROM", "TO"), nargs=2, action="append", help=about)
    about = "a sensor to stop watching; repeat it for several"
    sub.add_argument("--shelve", metavar="SENSOR", action="append", help=about)
    about = "a shelved sensor to watch again"
    sub.add_argument("--unshelve", metavar="SENSOR", action="append", help=about)
    about = "share of rows that may raise an alarm while the process is unchanged (default: 0.01)"
    sub.add_argument("--false-alarm-rate", metavar="RATE", type=_rate, help=about)
    _add_outputs(sub, "each row's alarm and statistics", "the control charts")
    _add_reading(sub, "machines or runs, each with its own sequence")

    sub = subcommand("apply", "run a saved model on new data")
    sub.add_argument("model", metavar="MODEL", type=_path)
    sub.add_argument("table", metavar="TABLE", type=_path, help="a table, a log or recordings")
    sub.add_argument(
        "--label", metavar="COLUMN", action="append", help=f"{_LABEL}, to count the errors"
    )
    sub.add_argument("--recording", metavar="COLUMN", action="append", help=_RECORDING)
    about = "for a model of sfaClassModel, its gFilename and xFilename"
    sub.add_argument("--classifiers", metavar="FILE", type=_path, nargs=2, help=about)
    _add_outputs(sub, "the results, which are printed otherwise", "the results", save=False)
    _add_reading(sub, "machines or runs, each with its own sequence")

    sub = subcommand("show", "describe a saved model")
    sub.add_argument("model", metavar="MODEL", type=_path)
    return parser


def _add_outputs(parser: argparse.ArgumentParser, table: str, plot: str, save: bool = True) -> None:
    add = parser.add_argument_group("outputs").add_argument
    if save:
        add("--save", metavar="MODEL", type=_path, help="save the model, for example as model.npz")
    add("--out", metavar="TABLE", type=_path, help=f"a .csv or .tsv file for {table}")
    add("--plot", metavar="FILE", type=_path, help=f"a .png, .pdf or .svg file for {plot}")


def _add_reading(parser: argparse.ArgumentParser, groups: str) -> None:
    about = "A COLUMN is a name, or a number from 1. Repeat an option to give several."
    add = parser.add_argument_group("reading", about).add_argument
    add("--group", metavar="COLUMN", action="append", help=f"the column of {groups}")
    add("--time", metavar="COLUMN", action="append", help="the times, or a date and then a time")
    about = "the sensor's name, in a table with one reading in each row"
    add("--sensor", metavar="COLUMN", action="append", help=about)
    add(
        "--category", metavar="COLUMN", action="append", help="numbers that are codes of categories"
    )
    add("--ignore", metavar="COLUMN", action="append", help="a column to leave out")
    add("--keep", metavar="COLUMN", action="append", help="a column to use, whatever it looks like")
    add("--missing", metavar="VALUE", action="append", help="a mark of missing values, like -200")
    add("--dates", choices=["dmy", "mdy", "ymd"], help="the order of day, month and year")
    add("--header", choices=["yes", "no"], help="whether a first row of numbers is the header")
    add("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add("--encoding", help="of text files (default: UTF-8)")
    add("--sheet", help="a workbook's sheet, by name or number")


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _count(text: str, least: int = 0) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {least} or more")
    return int(text)


def _positive(text: str) -> int:
    return _count(text, 1)


def _rate(text: str) -> float:
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share such as 0.01 or 1%") from None
