function [path, energies, guarded] = sfm_newton(x, y, steps, softening)
% SFM_NEWTON  Steps 1 to 5 of the paper, folding at the origin, with two safeguards.
%   PATH(:, :, t) and ENERGIES(t) hold the vectors and their energy at the start and
%   after each step. GUARDED counts the indefinite Hessians and the halvings; with
%   both 0, every step was Eq. 17 itself.
%
%   See also SFM_ENERGY.

  m = size(x, 2);
  W = [eye(m); -eye(m)];                                          % Eq. 13 and 14
  energies = sfm_energy(x, y, W, 1, softening);
  path = W;
  guarded = [0, 0];
  for step = 1:steps
    [E, gradient] = sfm_energy(x, y, W, 1, softening);
    [~, i] = max(sum(gradient.^2, 2));
    [~, ~, hessian] = sfm_energy(x, y, W, i, softening);
    [V, D] = eig((hessian + hessian') / 2);
    if min(diag(D)) < 0
      hessian = V * abs(D) * V';
      guarded(1) = guarded(1) + 1;
    end
    delta = -(hessian \ gradient(i, :)')';                        % Eq. 17
    while true
      trial = W;
      trial(i, :) = W(i, :) + delta;
      reached = sfm_energy(x, y, trial, 1, softening);
      if reached <= E + 1e-4 * gradient(i, :) * delta'
        break
      end
      delta = delta / 2;
      guarded(2) = guarded(2) + 1;
    end
    W = trial;
    path(:, :, end + 1) = W;
    energies(end + 1) = reached;
  end
end
