function hdl = sfa1_create(sfa_range, ax_type)
% SFA1_CREATE  An untrained linear SFA object: a plain struct that SFA_STEP returns updated.
  hdl = struct('sfa_range', sfa_range, 'ax_type', ax_type, 'reg_ct', 0, 'step', 'init', 'deg', 1);
  hdl.work = struct('rows', [], 'diffs', [], 'epsC', 0);
end
