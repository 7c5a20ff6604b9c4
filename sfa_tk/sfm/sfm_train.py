"""Train a Space Folding Model."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

from sfa_tk.core.folding.train import FoldingSettings, train_folding
from sfa_tk.core.inputs.checks import as_generator
from sfa_tk.core.inputs.labels import as_labels, encode, require_classes
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import as_table
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.matlab.handle import named_columns
from sfa_tk.matlab.options import Opts, Pars
from sfa_tk.sfm.private.model import FoldingModel

_KEYS = ["fold_at", "fold_solver", "fold_alpha", "fold_max_iter", "fold_tol", "fold_block_size"]


def sfm_train(
    x: Any,
    realclass: Any,
    opts: Mapping[str, Any] | None = None,
    pars: Mapping[str, Any] | None = None,
) -> FoldingModel:
    """Learn to fold space so that rows of one class meet and rows of different classes part.

    Parameters
    ----------
    x : array_like of shape (n, m)
        Training rows.
    realclass : array_like of shape (n,)
        Their labels: numbers or strings, of two classes or more.
    opts : dict, optional
        ``fold_at``, ``fold_solver``, ``fold_alpha``, ``fold_max_iter``, ``fold_tol`` and
        ``fold_block_size``; see `Opts`.
    pars : dict, optional
        ``seed`` draws the blocks, when there are too many rows to compare all pairs.

    Returns
    -------
    FoldingModel
        A struct with the folding ``vectors`` and the ``energy`` of each iteration.

    Warns
    -----
    UserWarning
        If the solver stops before it has converged.

    See Also
    --------
    sfm_execute, sfm_save, sfm_load

    Examples
    --------
    The outer points meet, though the other class lies between them:

    >>> from sfa_tk import sfm_execute
    >>> model = sfm_train([-2.0, 0.0, 0.0, 2.0], ["out", "in", "in", "out"])
    >>> left, middle, right = sfm_execute(model, [-2.0, 0.0, 2.0]).ravel()
    >>> bool(abs(left - right) < 0.1 < 2 < abs(left - middle))
    True
    """
    opts, pars = Opts(opts), Pars(pars)
    settings = FoldingSettings.checked(
        {f"opts.{key}": None if is_nothing(opts[key]) else opts[key] for key in _KEYS}
    )
    table = as_table(x, "x")
    labels = encode(as_labels(realclass, "realclass", len(table)))
    require_classes(labels, "realclass", min_rows=1)
    fit = train_folding(Source(table, "x"), labels, settings, as_generator(pars.seed, "pars.seed"))
    if not fit.converged:
        warnings.warn(fit.complaint("opts.fold_max_iter", "opts.fold_tol"), stacklevel=2)
    return FoldingModel(
        fold_at=fit.fold_at,
        solver=settings.solver,
        alpha=settings.alpha,
        classes=labels.classes,
        point=fit.basis.point,
        axes=fit.basis.axes,
        vectors=fit.vectors,
        energy=fit.energy,
        objective=fit.objective,
        exact=fit.exact,
        converged=fit.converged,
        **named_columns(x),
    )
