function M = outer_sum(x)
% OUTER_SUM  The sum of each row's outer product with itself.
  M = zeros(size(x, 2));
  for t = 1:size(x, 1)
    row = x(t, :);
    M = M + row' * row;
  end
end
