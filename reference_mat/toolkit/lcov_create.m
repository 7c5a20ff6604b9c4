function h = lcov_create(dim)
% LCOV_CREATE  An empty covariance object. It simply keeps every row until LCOV_FIX.
  h.rows = zeros(0, dim);
end
