"""MATLAB's conventions: structs, ranges, empty values and MAT files."""
