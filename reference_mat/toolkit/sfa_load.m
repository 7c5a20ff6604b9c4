function hdl = sfa_load(filename)
% SFA_LOAD  Read the variable strct of a MAT file, exactly as it is stored.
  variables = load(filename);
  hdl = variables.strct;
end
