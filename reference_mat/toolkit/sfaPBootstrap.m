function [realclass, x] = sfaPBootstrap(realclass, x, opts, pars, draws)
% SFAPBOOTSTRAP  Add noisy copies if asked to, or if the rows are too few (Sec. 4.2).
%   draws.noise may have more rows than turn out to be needed; see ADD_NOISY_COPIES.
  realclass = realclass(:);
  N = size(x, 1);
  K = numel(unique(realclass));
  Dx = numel(range_members(classify_pp_range(opts, x, K)));
  if opts.deg == 2
    Dx = xp_dim(Dx);
  end
  if pars.ncopies == 0 && pars.doPB && N <= ceil(1.2 * (Dx + K))
    pars.ncopies = ceil(pars.ncalpha * (Dx + K)) - N;
  end
  if pars.ncopies > 0
    [realclass, x] = add_noisy_copies(realclass, x, pars, draws);
  end
end
