"""scikit-learn estimators on the toolkit's engine."""

from sfa_tk.core.runtime.extras import require

require("sklearn", "sfa_tk.estimators")

from sfa_tk.estimators.bootstrap import ParametricBootstrap  # noqa: E402
from sfa_tk.estimators.classifier import SFAClassifier  # noqa: E402
from sfa_tk.estimators.model_files import load_model, load_notes, save_model  # noqa: E402
from sfa_tk.estimators.monitor import SFAMonitor  # noqa: E402
from sfa_tk.estimators.recording_classifier import RecordingClassifier  # noqa: E402
from sfa_tk.estimators.regressor import SFARegressor  # noqa: E402
from sfa_tk.estimators.sfa import SFA  # noqa: E402
from sfa_tk.estimators.space_folding import SpaceFolding  # noqa: E402

__all__ = [
    "SFA",
    "ParametricBootstrap",
    "RecordingClassifier",
    "SFAClassifier",
    "SFAMonitor",
    "SFARegressor",
    "SpaceFolding",
    "load_model",
    "load_notes",
    "save_model",
]
