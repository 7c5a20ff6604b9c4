"""The ``sfa-tk`` command: a thin layer over the readers and the estimators."""
