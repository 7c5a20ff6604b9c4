function hdl = solve(hdl, method)
% SOLVE  Find A * w = lambda * B * w with w' * B * w = 1, and keep the w in sfa_range.
  signal = lcov_fix(hdl.work);
  B = signal.COV_MTX;
  if hdl.deg == 1
    hdl.avg0 = signal.avg;
    hdl.tlen0 = signal.tlen;
    S = lcov_pca(signal, input_rank(signal));
    [w, lambda] = sphered_eig(outer_sum(hdl.work.diffs), S);
  else
    hdl.avg1 = signal.avg;
    hdl.tlen1 = signal.tlen;
    hdl.myB = B;
    switch method
      case 'SVDSFA'
        S = lcov_pca2(signal, size(B, 1));
        [w, lambda] = sphered_eig(covariance(hdl.work.diffs), S(any(S, 2), :));
      case 'GENEIG'
        [w, L] = eig(outer_sum(hdl.work.diffs), B);
        [lambda, order] = sort(diag(L));
        w = w(:, order);
        for j = 1:size(w, 2)
          w(:, j) = w(:, j) / sqrt(w(:, j)' * B * w(:, j));
        end
    end
  end

  if hdl.work.epsC > 0
    large = lambda > hdl.work.epsC * max(lambda);
    w = w(:, large);
    lambda = lambda(large);
  end
  hdl.sfa_range = shrink_range(hdl.sfa_range, numel(lambda));
  keep = range_members(hdl.sfa_range);
  hdl.SF = w(:, keep)';
  hdl.DSF = lambda(keep);
  hdl = rmfield(hdl, 'work');
end
