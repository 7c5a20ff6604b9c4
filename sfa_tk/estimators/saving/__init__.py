"""The former home of the estimators' files."""
