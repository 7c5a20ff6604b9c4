"""What the functions in `sfa_tk.data` share, as in a MATLAB folder named private."""
