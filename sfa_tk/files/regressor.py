"""The schema of `SFARegressor`."""

from __future__ import annotations

from typing import Any

import numpy as np

from sfa_tk.core.targets.train import Regression
from sfa_tk.files import schema as s
from sfa_tk.files.classifier import CHOICES, ENCODING_ROWS, complete_encoding
from sfa_tk.files.estimators import Kind
from sfa_tk.files.feature_maps import FEATURE_MAP

_REGRESSION = s.Table(
    s.Entry("intercept", s.Number(low=-np.inf)),
    s.Entry("maps", s.ListOf(FEATURE_MAP), "terms"),
    s.Entry("choices", CHOICES),
    s.Entry("left_out_error", s.Nullable(s.Number(), np.nan)),
    build=Regression,
)

_MODEL = s.Table(
    *ENCODING_ROWS,
    s.Size("outputs", 1),
    s.Entry("targets", s.ListOf(_REGRESSION), "_regressions"),
    s.Entry("flat", s.Switch(), "_flat"),
)


def _complete(estimator: Any) -> None:
    complete_encoding(estimator)
    estimator._complete()


REGRESSOR = Kind("regressor", _MODEL, _complete)
