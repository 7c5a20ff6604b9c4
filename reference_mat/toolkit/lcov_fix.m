function fixed = lcov_fix(h)
% LCOV_FIX  The covariance (over n - 1), mean and count of the rows seen.
  [fixed.COV_MTX, fixed.avg] = covariance(h.rows);
  fixed.tlen = size(h.rows, 1);
end
