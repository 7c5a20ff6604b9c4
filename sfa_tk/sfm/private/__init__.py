"""What the functions in `sfa_tk.sfm` share, as in a MATLAB folder named private."""
