function r = input_rank(h, cutoff)
% INPUT_RANK  How many directions are not redundant, judged on columns of unit variance.
%   The default cutoff stands for rounding level, for doubles of ordinary size.
  if nargin < 2
    cutoff = 1e-13;
  end
  W = unit_variance(h);
  [~, lambda] = sorted_eig(W * h.COV_MTX * W', 'descend');
  r = sum(lambda >= cutoff * lambda(1));
end
