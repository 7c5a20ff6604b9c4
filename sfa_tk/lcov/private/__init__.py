"""What the functions in `sfa_tk.lcov` share, as in a MATLAB folder named private."""
