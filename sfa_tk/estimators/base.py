"""scikit-learn's base classes.

scikit-learn ships no types, so a type checker would accept any attribute of their subclasses.
The stub base.pyi gives them types.
"""

from sklearn.base import (  # noqa: F401
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    MetaEstimatorMixin,
    OutlierMixin,
    RegressorMixin,
    TransformerMixin,
)
