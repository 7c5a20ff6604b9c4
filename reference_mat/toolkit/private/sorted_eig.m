function [V, lambda] = sorted_eig(M, direction)
% SORTED_EIG  Eigenvectors (columns) and eigenvalues of a symmetric matrix, in order.
  [V, L] = eig((M + M') / 2);
  [lambda, order] = sort(diag(L), direction);
  V = V(:, order);
end
