function hdl = close_preprocessing(hdl)
% CLOSE_PREPROCESSING  Fix avg0 and W0 from the rows collected, and empty the collection.
  moments = lcov_fix(hdl.work);
  hdl.avg0 = moments.avg;
  hdl.tlen0 = moments.tlen;
  switch hdl.pp_type
    case 'PCA'
      hdl.pp_range = shrink_range(hdl.pp_range, input_rank(moments));
      [hdl.W0, hdl.DW0, hdl.D0] = lcov_pca(moments, hdl.pp_range);
    case 'PCA2'
      hdl.pp_range = shrink_range(hdl.pp_range, input_rank(moments, 1e-7));
      [hdl.W0, hdl.DW0, hdl.D0] = lcov_pca(moments, hdl.pp_range);
    case 'PCAVAR'
      hdl.W0 = unit_variance(moments);
      hdl.DW0 = pinv(hdl.W0);
      hdl.D0 = sum(hdl.DW0 .^ 2, 1)';
      hdl.pp_range = size(hdl.W0, 1);
    case 'SFA1'
      linear = sfa1_create(hdl.pp_range, 'ORD1');
      linear = solve(collect(linear, hdl.work.rows, hdl.work.diffs), '');
      hdl.pp_range = linear.sfa_range;
      hdl.W0 = linear.SF;
      hdl.D0 = linear.DSF;
  end
  hdl.xp_range = xp_dim(size(hdl.W0, 1));
  hdl.work.rows = [];
  hdl.work.diffs = [];
end
