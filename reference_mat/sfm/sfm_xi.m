function xi = sfm_xi(x)
% SFM_XI  Weights of the 2m folding vectors in each row of x (Eq. 5 to 7).

  [n, m] = size(x);
  xi = zeros(n, 2 * m);
  for k = 1:n
    for i = 1:m
      if x(k, i) >= 0
        xi(k, i) = abs(x(k, i));
      else
        xi(k, i + m) = abs(x(k, i));
      end
    end
  end
end
