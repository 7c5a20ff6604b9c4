"""scikit-learn estimators on the toolkit's engine."""

from sfa_tk.core.extras import require

require("sklearn", "sfa_tk.estimators")
