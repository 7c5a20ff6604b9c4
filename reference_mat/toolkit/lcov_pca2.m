function [W, DW, D, kvar] = lcov_pca2(h, dim_range)
% LCOV_PCA2  LCOV_PCA with zeros for the directions below 1e-7 of the largest variance.
  [W, DW, D, kvar] = lcov_pca(h, dim_range);
  largest = max(eig(h.COV_MTX));
  for i = 1:numel(D)
    if D(i) < 1e-7 * largest
      W(i, :) = 0;
      DW(:, i) = 0;
    end
  end
end
