"""The second pass over the data, in the expanded space, and the solve that ends it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sfa_tk.core.fit.signs import leading_signs, polynomial_signs, probe_points
from sfa_tk.core.fit.solve import exceeds, slowest, slowest_truncated
from sfa_tk.core.inputs.tables import Array, Mapped, Table
from sfa_tk.core.spaces.space import Custom, Polynomial, typical_row
from sfa_tk.core.spaces.whitening import TOOLKIT_CUTOFF, column_deviations
from sfa_tk.core.stats.moments import Moments, Sums
from sfa_tk.core.stats.stream import Measure, Stream
from sfa_tk.matlab.arguments import as_range, range_size, shrunk
from sfa_tk.sfa.function_space import custom_function, declared_dim, require_size
from sfa_tk.sfa.preprocessing import chunk_sums, finish_preprocessing, require_differences
from sfa_tk.sfa.sfa_handle import SFAHandle, kept_outputs, wanted_outputs

# With less variance than this, relative to its terms' mean squares, a direction of B is known too
# poorly for GENEIG to give it unit variance to five digits.
_REGULAR = 1e-10
# Products of whitened normal data have variances of 1 or 2.
_OUTLYING = 100


def start_expansion(hdl: SFAHandle, x: Table) -> None:
    """End the preprocessing, and size the expansion to the components that remain."""
    asked = x.shape[1] if hdl.pp_range is None else range_size(hdl.pp_range)
    white = finish_preprocessing(hdl)
    hdl.update(W0=white.W, DW0=white.DW, D0=white.variances)
    hdl.xp_range = declared_dim(hdl, len(white.W))
    if hdl.xp_range is None:
        hdl.xp_range = custom_function(hdl, x, white.mean, white.W)(x[:2]).shape[1]
    if hdl.sfa_range is not None and len(white.W) < asked:
        hdl.sfa_range = shrunk(hdl.sfa_range, "sfa_range", hdl.xp_range)
    require_size(hdl, hdl.xp_range)
    probes = probe_points(white.W, white.deviations)
    hdl.training = hdl.training._replace(stream=Stream(), probes=probes)


def expanded_measure(hdl: SFAHandle) -> Measure:
    """Return the measure of the expansion step."""

    def measure(x: Table, breaks: Sequence[int]) -> Sums:
        if "expansion" not in hdl:
            return chunk_sums(hdl, Polynomial(hdl.avg0, hdl.W0, 2), x, breaks)
        function = custom_function(hdl, x, hdl.avg0, hdl.W0)
        space = Custom(function, typical_row(Mapped(x, function, hdl.xp_range)))
        return chunk_sums(hdl, space, x, breaks)

    return measure


def finish_expansion(hdl: SFAHandle, solver: str) -> None:
    """Solve for the slow functions."""
    sums = hdl.training.stream.sums(expanded_measure(hdl))
    require_differences(sums, 2 if solver == "SVDSFA" else 1)
    if not column_deviations(sums.signal, 0.0, "the expansion").any():
        raise ValueError("The expansion of x is constant. Pass data that vary from row to row.")
    B, mean = sums.signal.covariance(), sums.signal.mean
    span = hdl.xp_range if hdl.sfa_range is None else as_range(hdl.sfa_range, "sfa_range")
    count = wanted_outputs(hdl, span, len(B))
    custom = "expansion" in hdl
    if solver == "SVDSFA":
        A = Moments.from_gram(sums.differences).covariance()
        # An outlier inflates the largest variance, and the cut-off with it, past sound directions.
        if B.diagonal().max() > _OUTLYING and _is_regular(B, mean, custom):
            values, SF = slowest(A, B, count)
        else:
            values, SF = slowest_truncated(A, B, count, TOOLKIT_CUTOFF)
    elif _is_regular(B, mean, custom):
        values, SF = slowest(sums.differences[1:, 1:], B, count)
    else:
        raise ValueError(
            "The covariance of the expansion is singular, so GENEIG cannot give outputs of unit "
            "variance. Use the method 'SVDSFA', or lower pp_range."
        )
    kept = kept_outputs(hdl, span, values)
    values, SF = values[kept], SF[kept]
    if custom:
        signs = leading_signs(SF * np.sqrt(np.abs(B.diagonal())))
    else:
        signs = polynomial_signs(SF, mean, hdl.training.probes, 2)  # type: ignore[arg-type]
    hdl.update(avg1=mean, tlen1=sums.signal.n, myB=B, SF=signs * SF, DSF=values)


def _is_regular(B: Array, mean: Array, shifted: bool) -> bool:
    # Sums about a shift are not blurred by the mean, though the features' own rounding is.
    squares = B.diagonal() + mean**2 * (1e-15 if shifted else 1.0)
    return exceeds(B, _REGULAR * squares)
