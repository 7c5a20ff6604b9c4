"""Sums of features over a graph, which are all that a fit needs of the data."""
