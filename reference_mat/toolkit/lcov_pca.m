function [W, DW, D, kvar] = lcov_pca(h, dim_range)
% LCOV_PCA  Whitening and dewhitening matrices, variances, and the share of variance kept.
  [V, all_D] = sorted_eig(h.COV_MTX, 'descend');
  keep = range_members(dim_range);
  D = all_D(keep);
  W = diag(1 ./ sqrt(D)) * V(:, keep)';
  DW = V(:, keep) * diag(sqrt(D));
  kvar = sum(D) / sum(all_D);
end
