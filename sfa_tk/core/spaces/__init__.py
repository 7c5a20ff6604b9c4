"""Function spaces: how rows become features."""
