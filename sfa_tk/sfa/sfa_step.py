"""Train an SFA object, step by step and chunk by chunk."""

from __future__ import annotations

import logging
from typing import Any

from sfa_tk.core.inputs.checks import as_choice
from sfa_tk.core.runtime.threads import lock_of
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.matlab.handle import matching_table, named_columns
from sfa_tk.sfa.private.function_space import declared_dim, require_size, size_expansion
from sfa_tk.sfa.private.handle import DIFFERENCE_METHODS, SOLVERS, STEPS, SFAHandle
from sfa_tk.sfa.private.solving import (
    finish_expansion,
    finish_preprocessing,
    input_range,
    start_expansion,
)
from sfa_tk.sfa.private.training import with_chunk

logger = logging.getLogger(__name__)


def sfa_step(hdl: SFAHandle, x: Any, step: str | None = None, method: str | None = None) -> None:
    """Pass one chunk to a training step. A refused or interrupted call leaves `hdl` as it was.

    Parameters
    ----------
    hdl : SFAHandle
        From `sfa1_create` or `sfa2_create`.
    x : array_like, shape (n, d)
        A sequence of its own: no difference spans two chunks. The ``"sfa"`` step ignores it.
        An empty chunk adds nothing, but closes the step before, so that a script can read or
        replace ``W0`` and ``avg0`` before the expansion.
    step : {"preprocessing", "expansion", "sfa"}, optional
        The steps come in this order, without ``"expansion"`` for linear SFA. Each but the last
        takes any number of chunks. By default the current step continues.
    method : str, optional
        For the step that takes differences (``"expansion"``, or ``"preprocessing"`` in linear SFA):
        ``"TIMESERIES"``, the default, or ``"CLASSIF"``, where each chunk is one whole class and
        all its pairs count. A step keeps the method that it started with.

        For ``"sfa"``: ``"SVDSFA"``, the default, which copes with a singular expansion, or
        ``"GENEIG"``, which gives the numbers of sfa-tk 1.0.1.

    See Also
    --------
    sfa1, sfa2, sfa_execute

    Examples
    --------
    >>> import numpy as np
    >>> from sfa_tk import sfa2_create, sfa_step
    >>> chunks = np.random.default_rng(0).normal(size=(10, 100, 5)).cumsum(axis=1)
    >>> hdl = sfa2_create(4, 3, "PCA")
    >>> for step in ("preprocessing", "expansion"):
    ...     for chunk in chunks:
    ...         sfa_step(hdl, chunk, step)
    >>> sfa_step(hdl, [], "sfa")
    >>> hdl.SF.shape
    (3, 14)
    """
    SFAHandle.require(hdl, "hdl")
    if isinstance(x, str) and x and step is None:
        raise TypeError(f"The data come before the step: sfa_step(hdl, x, {x!r}), or [] for x.")
    with lock_of(hdl):
        step = _checked_step(hdl, step)
        allowed = SOLVERS if step == "sfa" else DIFFERENCE_METHODS
        method = None if is_nothing(method) else as_choice(method, f"method of {step!r}", allowed)
        if step == hdl["step"] and hdl["training"].streams:
            return _continue(hdl, x, method)
        # A new step changes many fields, so it works on a shallow copy until it has succeeded.
        draft = SFAHandle(hdl)
        if step != hdl.step:
            logger.info("SFA step %s", step)
            _advance(draft, step, method)
        if step != "sfa":
            _first_chunk(draft, x, method)
        hdl.update(draft)
        if step == "sfa":
            del hdl["training"]


def _checked_step(hdl: SFAHandle, step: str | None) -> str:
    steps, current = STEPS[hdl["deg"]], hdl["step"]
    if current == "sfa":
        raise ValueError("hdl has finished its 'sfa' step. Create a new handle to train again.")
    step = current if is_nothing(step) else as_choice(step, "step", steps[1:])
    following = steps[steps.index(current) + 1]
    if step != following and (step != current or step == "init"):
        raise ValueError(
            f"The next step of hdl is {following!r}, not {step!r}. "
            f"The steps are, in order: {', '.join(map(repr, steps[1:]))}."
        )
    return step


def _advance(hdl: SFAHandle, step: str, method: str | None) -> None:
    """Close the current step."""
    if hdl.step != "init" and not hdl.training.streams:
        raise ValueError(f"The step {hdl.step!r} has had no rows: x is empty. Pass some first.")
    if step == "expansion":
        start_expansion(hdl, finish_preprocessing(hdl), hdl.tlen0)
    elif step == "sfa" and hdl.deg == 2:
        finish_expansion(hdl, method or "SVDSFA")
    elif step == "sfa":
        slow = finish_preprocessing(hdl)
        hdl.update(SF=slow.W, DSF=slow.variances)
    hdl.step = step


def _first_chunk(hdl: SFAHandle, x: Any, method: str | None) -> None:
    hdl.training = hdl.training._replace(method=method or hdl.training.method)
    if is_nothing(x):
        return
    table = matching_table(hdl, x, "x", hdl.training.columns)
    columns = table.shape[1]
    if hdl.step == "expansion":
        size_expansion(hdl, table)
    else:
        hdl.update(named_columns(x))
        # One column may be a 1-D sample misread as a signal, which the next chunk will show.
        if columns > 1:
            input_range(hdl, columns)
        if hdl.deg == 2 and hdl.pp_range is None:
            # Far more columns than rows are most often a recording stored as channels x time.
            swapped = " (or transpose x, if its rows are not the samples)" * (len(table) < columns)
            require_size(hdl, declared_dim(hdl, columns), f"pp_range in sfa2_create{swapped}")
    hdl.training = hdl.training._replace(columns=columns)
    hdl.training = with_chunk(hdl, table)


def _continue(hdl: SFAHandle, x: Any, method: str | None) -> None:
    training = hdl["training"]
    if method not in (None, training.method):
        raise ValueError(
            f"The step {hdl.step!r} began with method {training.method!r}, not {method!r}. "
            "Use one method for all its chunks."
        )
    if not is_nothing(x):
        hdl["training"] = with_chunk(hdl, matching_table(hdl, x, "x", training.columns))
