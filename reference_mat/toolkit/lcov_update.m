function h = lcov_update(h, x)
% LCOV_UPDATE  Add the rows of x to a covariance object.
  h.rows = [h.rows; x];
end
