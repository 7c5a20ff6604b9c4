"""What `opts` asks of a classification, checked once and sized to the data."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from sfa_tk.classify.private.gauss_handle import classifier_settings
from sfa_tk.classify.private.training_set import TrainingSet
from sfa_tk.core.engine.monomials import expanded_dim, require_affordable
from sfa_tk.core.inputs.checks import as_count, as_number, as_switch
from sfa_tk.core.targets.train import as_shrinkage
from sfa_tk.matlab.arguments import Range, as_range, is_nothing, range_size, require_within
from sfa_tk.matlab.options import Opts
from sfa_tk.sfa.private.function_space import declared_dim
from sfa_tk.sfa.sfa2_create import sfa2_create

# With fewer rows than this for each dimension, SFA overfits.
_ROWS_PER_DIMENSION = 5
# Konen (2012) expands 12 components however few the rows are, and lets the bootstrap cope.
_FEWEST_COMPONENTS = 12
# Their quadratic expansion has 1,325 dimensions, which is still quick to solve.
_MOST_COMPONENTS = 50


class Plan(NamedTuple):
    """The settings of one classification."""

    opts: Opts
    degree: int
    pp_range: Range
    dim: int
    """The expanded dimension."""
    sfa_range: Range | None
    gaussdim: int
    shrinkage: float | None
    """None is chosen from the data."""
    epsC: float
    literal: bool
    classifier: dict[str, Any]


def planned(data: TrainingSet, opts: Opts, pp_range: Range | None = None) -> Plan:
    """Check `opts`, and fill in what it leaves to the data. `pp_range` overrides that of `opts`."""
    degree = as_count(opts.deg, "opts.deg", 1, 2)
    if degree == 1 and not is_nothing(opts.expansion):
        raise ValueError("opts.deg = 1 expands nothing. Set it to 2 to use opts.expansion.")
    shrinkage = as_shrinkage(opts.shrinkage, "opts.shrinkage")
    if pp_range is None and is_nothing(opts.pp_range):
        pp_range = _affordable_components(data, opts, degree, shrinkage != 0)
    pp_range = as_range(pp_range or opts.pp_range, "opts.pp_range")
    require_within(pp_range, "opts.pp_range", data.x.shape[1], "x")
    dim = _expanded_dim(range_size(pp_range), opts, degree)
    limit = as_count(opts.max_xp_dim, "opts.max_xp_dim")
    require_affordable(dim, limit, "opts.pp_range", "opts.max_xp_dim")
    sfa_range = None if is_nothing(opts.sfa_range) else as_range(opts.sfa_range, "opts.sfa_range")
    require_within(sfa_range or dim, "opts.sfa_range", dim, "the expansion")
    gaussdim = len(data.labels.classes) - 1
    if not is_nothing(opts.gaussdim):
        gaussdim = as_count(opts.gaussdim, "opts.gaussdim", 1, range_size(sfa_range or dim))
    epsC = as_number(opts.epsC, "opts.epsC", 0, 1)
    if epsC and shrinkage != 0:
        raise ValueError("opts.epsC cannot be combined with opts.shrinkage. Set one of them to 0.")
    literal, classifier = as_switch(opts.literal, "opts.literal"), classifier_settings(opts.CL)
    return Plan(
        opts, degree, pp_range, dim, sfa_range, gaussdim, shrinkage, epsC, literal, classifier
    )


def _affordable_components(data: TrainingSet, opts: Opts, degree: int, shrunk: bool) -> int:
    """Return the most components whose expansion the rows can support."""
    rows, columns = data.x.shape
    classes, count = len(data.labels.classes), min(_FEWEST_COMPONENTS, columns)
    if degree == 1 and shrunk and columns <= rows:
        return columns
    if degree == 1:
        return min(max(count, (rows - classes) // _ROWS_PER_DIMENSION), columns)
    room, most = rows / _ROWS_PER_DIMENSION - classes, min(_MOST_COMPONENTS, columns)
    while count < most and _expanded_dim(count + 1, opts, degree) <= room:
        count += 1
    return count


def _expanded_dim(components: int, opts: Opts, degree: int) -> int:
    if is_nothing(opts.expansion) and is_nothing(opts.xp_dim):
        return expanded_dim(components, degree)
    hdl = sfa2_create(None, None, "PCA2", opts=opts)
    hdl.pp_range = components
    # Only the shape of the trial matters here. Training checks the values.
    return declared_dim(hdl, components) or np.size(hdl.expansion(hdl, np.eye(2, components))) // 2
