"""What the functions in `sfa_tk.sfa` share, as in a MATLAB folder named private."""
