"""The parts of Slow Feature Analysis: spaces, graphs, sums, the solve and the feature map."""
