function d = xp_dim(n)
% XP_DIM  The number of monomials of degree 1 and 2 in n variables (Eq. 9 of the paper).
  d = n + n * (n + 1) / 2;
end
