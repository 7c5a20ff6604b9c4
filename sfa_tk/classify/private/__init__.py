"""What the functions in `sfa_tk.classify` share, as in a MATLAB folder named private."""
