function W = unit_variance(h)
% UNIT_VARIANCE  The matrix that scales each column to variance 1 and leaves out constant ones.
  sigma = sqrt(diag(h.COV_MTX))';
  W = zeros(0, numel(sigma));
  for i = 1:numel(sigma)
    if sigma(i) > 8 * eps * abs(h.avg(i))
      W(end + 1, i) = 1 / sigma(i);
    end
  end
end
