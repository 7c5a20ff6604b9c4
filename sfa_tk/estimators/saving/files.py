"""The former home of `save_model` and `load_model`."""

from sfa_tk.estimators.model_files import load_model, require_savable, save_model

__all__ = ["load_model", "require_savable", "save_model"]
