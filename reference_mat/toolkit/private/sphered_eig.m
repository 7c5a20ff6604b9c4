function [w, lambda] = sphered_eig(A, S)
% SPHERED_EIG  The eigenvectors of A after sphering by S, smallest first (Sec. 2 of the paper).
  [V, lambda] = sorted_eig(S * A * S', 'ascend');
  w = S' * V;
end
