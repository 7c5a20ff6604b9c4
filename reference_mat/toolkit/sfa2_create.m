function hdl = sfa2_create(pp_range, sfa_range, pp_type, ax_type)
% SFA2_CREATE  An untrained quadratic SFA object: a plain struct that SFA_STEP returns updated.
  hdl = sfa1_create(sfa_range, ax_type);
  hdl.deg = 2;
  hdl.pp_range = pp_range;
  hdl.xp_range = xp_dim(numel(range_members(pp_range)));
  hdl.pp_type = pp_type;
end
