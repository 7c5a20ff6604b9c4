"""From sums to weights: the eigenproblem, ridge regression and the searches."""
