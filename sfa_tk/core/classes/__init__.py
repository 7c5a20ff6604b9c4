"""The numerics of the toolkit's classification: Gaussians, noisy copies and folds."""
