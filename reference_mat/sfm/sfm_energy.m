function [E, gradient, hessian] = sfm_energy(x, y, W, i, softening)
% SFM_ENERGY  Energy of the folding vectors W (2m x m), pair by pair as in the paper.
%   GRADIENT has one row per vector, and HESSIAN belongs to vector I.
%   SOFTENING is added to d^2/2 across classes; 0 gives the paper's equations.
%
%   See also SFM_NEWTON, SFM_XI.

  [n, m] = size(x);
  xi = sfm_xi(x);
  chi = xi * W;                                                   % Eq. 8
  E = 0;
  gradient = zeros(2 * m, m);
  hessian = zeros(m);
  for k = 1:n - 1
    for l = k + 1:n
      ell = double(y(k) == y(l));                                 % Eq. 12
      dchi = chi(k, :) - chi(l, :);
      dxi = xi(k, :) - xi(l, :);
      rho = exp(-dchi * dchi' / 2 - (1 - ell) * softening);       % Eq. 11
      E = E - ell * log(rho) - (1 - ell) * log(1 - rho);          % Eq. 9 and 10
      slope = (ell - rho) / (1 - rho);
      gradient = gradient + slope * dxi' * dchi;                  % Eq. 15 and 16
      f = slope * dxi(i)^2;                                       % Eq. 19
      g = (1 - ell) * rho / (1 - rho)^2 * dxi(i)^2;
      hessian = hessian + f * eye(m) + g * (dchi' * dchi);        % Eq. 18
    end
  end
end
