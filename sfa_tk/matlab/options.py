"""The `opts` and `pars` structs: their keys, defaults and guard against misspelt keys."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from sfa_tk.matlab.struct import Struct

Self = TypeVar("Self", bound="Settings")


class Settings(Struct):
    """A struct whose known keys are the annotated class attributes, which editors complete."""

    def __init_subclass__(cls, title: str) -> None:
        # Left on the class, a default would hide the value in the dict.
        defaults = {key: getattr(cls, key) for key in cls.__annotations__}
        for key in defaults:
            delattr(cls, key)
            _HOMES.setdefault(_plain(key), []).append(f"{title}.{key}")
        _TITLES[cls] = title
        _DEFAULTS[cls] = defaults

    def __init__(self, given: Mapping[str, Any] | None = None, /) -> None:
        """Fill in what `given`, a partial and possibly nested dict, leaves out."""
        defaults = _DEFAULTS[type(self)]
        super().__init__(defaults)
        for key, value in defaults.items():
            if isinstance(value, Settings):
                self[key] = None
        if isinstance(given, Mapping):
            self.update(given)
        elif given is not None and np.size(given):
            raise TypeError(f"{_TITLES[type(self)]} must be a dict, not {type(given).__name__}.")

    def __setitem__(self, key: str, value: Any) -> None:
        defaults = _DEFAULTS[type(self)]
        if key not in defaults:
            homes = _HOMES.get(_plain(str(key))) or _FOREIGN.get(_plain(str(key)))
            if homes:
                raise ValueError(
                    f"{_TITLES[type(self)]}.{key} is not a setting and would have no effect. "
                    f"Use {' or '.join(homes)}."
                )
            if key not in self:
                _warn_of_near_miss(_TITLES[type(self)], str(key))
        elif isinstance(defaults[key], Settings):
            value = type(defaults[key])(value)
        super().__setitem__(key, value)

    def update(self, *args: Any, **kwargs: Any) -> None:
        """Set several keys, checking each."""
        for key, value in dict(*args, **kwargs).items():
            self[key] = value

    def __deepcopy__(self: Self, memo: dict[int, Any]) -> Self:
        return type(self)(copy.deepcopy(dict(self), memo))


def _plain(key: str) -> str:
    return key.replace("_", "").replace(".", "").lower()


def _warn_of_near_miss(title: str, key: str) -> None:
    """Only warn, since users may add keys of their own."""
    from difflib import get_close_matches

    for known in get_close_matches(_plain(key), _HOMES, n=1, cutoff=0.85):
        if known not in _plain(key):  # "seed2" and "my_label" are no slips
            meant = " or ".join(_HOMES[known])
            warnings.warn(f"{title}.{key} has no effect. Did you mean {meant}?", stacklevel=4)


_HOMES: dict[str, list[str]] = {}
# Keys of rSFA and V2.8 that have another place here, as `_plain` writes them.
_FOREIGN = {
    "sfaexpandfun": ["opts.expansion"],
    "xpdimfun": ["opts.xp_dim"],
    "xprange": ["opts.pp_range, from which it follows"],
    "clalgo": ["opts.CL.algo"],
    "claligned": ["opts.CL.aligned"],
    "clepsd": ["opts.CL.epsD"],
    "pptype": ["the argument pp_type of sfa2_create; a classification always takes PCA2"],
    "axtype": ["the argument ax_type of sfa1_create or sfa2_create"],
    "regct": ["the argument reg_ct of sfa1_create or sfa2_create"],
}
_TITLES: dict[type, str] = {}
_DEFAULTS: dict[type, dict[str, Any]] = {}


class ClassifierOpts(Settings, title="opts.CL"):
    """Settings of `gaussClassifier`."""

    algo: str = "gauss"
    """``"gauss"``, or ``"nearneig"`` for the nearest neighbour."""
    aligned: int = 1
    """1 for diagonal covariances, 0 for full ones."""
    epsD: float = 0.01
    """Variances below this are raised to it."""


class Opts(Settings, title="opts"):
    """Settings of the models. None means "from the data" or "none"."""

    deg: int = 2
    """1 for linear SFA, 2 for quadratic."""
    pp_range: Any = None
    """Principal components that are expanded. By default the classes help to choose them."""
    expansion: Any = None
    """``expansion(hdl, u)``, which takes the place of the quadratic expansion."""
    xp_dim: Any = None
    """``xp_dim(n)``, the number of columns that `expansion` makes of n. It is optional."""
    sfa_range: Any = None
    """Outputs kept in ``res.y``; all by default."""
    gaussdim: int | None = None
    """Outputs given to the classifier; one fewer than the classes by default."""
    gaussprj: int = 0
    """Input of the classifier without SFA: 0 the whitened components, 1 x itself."""
    epsC: float = 0.0
    """Outputs whose eigenvalue is at most this share of the largest are dropped."""
    shrinkage: float | str = 0
    """Ridge penalty that replaces the bootstrap: 0 for none, a number, or ``"auto"``."""
    literal: int = 0
    """1 keeps the originals' arithmetic even where it is silently wrong."""
    max_xp_dim: int = 20_000
    """The largest expanded dimension that is accepted."""
    CL: ClassifierOpts = ClassifierOpts()
    """Settings of `gaussClassifier`."""
    idim: int | None = None
    """Number of input columns."""
    nclass: int | None = None
    """Number of classes."""
    classes: Any = None
    """The sorted labels."""
    var_names: Any = None
    """Names of the input columns, which a saved model keeps."""
    groups: Any = None
    """The person or session of each training row, which `sfa_crossval` keeps whole."""
    sFilename: Any = None
    """File of the SFA model."""
    gFilename: Any = None
    """File of the classifier on the SFA outputs."""
    xFilename: Any = None
    """File of the classifier without SFA."""
    fold_at: str = "auto"
    """``"origin"``, ``"mean"``, ``"class"``, or ``"auto"`` for the better of the last two."""
    fold_solver: str = "lbfgs"
    """``"lbfgs"``, or ``"newton"`` for the paper's method."""
    fold_alpha: float | None = None
    """Penalty per pair on moving the folding vectors; 1e-3 for L-BFGS and 0 for Newton."""
    fold_max_iter: int = 1000
    """The most iterations that `sfm_train` makes."""
    fold_tol: float = 1e-6
    """Folding has converged when the objective falls by less than this share."""
    fold_block_size: int | None = None
    """Rows of different classes are compared within random blocks of this size."""
    dographics: int = 0
    """Plot level, 0 to 4."""
    verbose: int = 1
    """1 prints the error rates."""


class Pars(Settings, title="pars"):
    """Settings of the data and of the parametric bootstrap."""

    doPB: int = 1
    """1 adds noisy copies when there are too few training rows; 0 only warns."""
    ncalpha: float = 1.5
    """Size of the augmented set, as a multiple of the expanded dimension plus the classes."""
    ncopies: int = 0
    """Number of noisy copies to add outright."""
    ncsigma: float = 1.0
    """Strength of the noise, in standard deviations."""
    ncmethod: int = 3
    """Centre and spread of the copies: 1 row and overall, 2 class and overall, 3 both by class."""
    ncsort: int = 0
    """1 sorts the augmented set by class."""
    tstfrac: float = 0.4
    """Share of the rows that `divide_rand` sets aside for testing."""
    seed: int | np.random.Generator | None = 4
    """Drives every random draw."""
    tstvarseed: int = 0
    """1 draws a fresh split each time."""
    nfolds: int = 10
    """Number of folds of `sfa_crossval`."""
    dataset: Any = "vowel"
    """``"vowel"``, ``"libras"``, ``"pendigits"``, ``"synthetic"`` or the path of a file."""
    testfile: Any = None
    """A second file that holds the test set."""
    label: str | int | None = None
    """Name or number (from 1) of the label column; the last by default."""
    group: str | int | None = None
    """The column of people or sessions, whose rows the split keeps together."""
    ignore: Any = None
    """Columns to leave out."""
    keep: Any = None
    """Columns that are features, although they look like IDs or times."""
    sheet: str | int | None = None
    """Name or number (from 1) of the sheet in a workbook."""
    encoding: str | None = None
    """Of a text file; UTF-8 by default."""
    decimal: str | None = None
    """``"."`` or ``","``. The other mark may then separate thousands."""
    missing: Any = None
    """Marks of a missing value, which are refused. ``"none"`` says that far values are data."""
    header: str | None = None
    """``"yes"`` or ``"no"``: whether a first row that could be data is the header."""
    npatt: int = 100
    """Synthetic data: patterns per class."""
    sigma: float = 0.08
    """Synthetic data: noise."""
    MIXING: int = 1
    """Synthetic data: 0 no mixing, 1 one nonlinear mixing for all classes, 2 one per class."""
