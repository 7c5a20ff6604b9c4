function z = expansion(~, x)
% EXPANSION  The columns of x, then each product x_i * x_j with i <= j (Eq. 4 of the paper).
  z = x;
  for i = 1:size(x, 2)
    for j = i:size(x, 2)
      z(:, end + 1) = x(:, i) .* x(:, j);
    end
  end
end
