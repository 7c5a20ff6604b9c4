function pp_range = classify_pp_range(opts, x, K)
% CLASSIFY_PP_RANGE  opts.pp_range, or if that is [] the default for these data.
  [N, idim] = size(x);
  if ~isempty(opts.pp_range)
    pp_range = opts.pp_range;
  elseif opts.deg == 1
    pp_range = min(max(12, floor((N - K) / 5)), idim);
  else
    pp_range = 12;
    for n = 13:50
      if 5 * (xp_dim(n) + K) <= N
        pp_range = n;
      end
    end
    pp_range = min(pp_range, idim);
  end
end
