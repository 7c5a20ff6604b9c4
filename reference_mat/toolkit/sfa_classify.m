function res = sfa_classify(x, realclass, xtst, realc_tst, opts, pars, draws)
% SFA_CLASSIFY  Bootstrap, SFA on the pairs within each class, and two classifiers.
%   Every field of opts and pars must be given; pp_range, sfa_range and gaussdim may be [].
%   For draws, see ADD_NOISY_COPIES.
  classes = unique(realclass(:));
  K = numel(classes);
  opts.pp_range = classify_pp_range(opts, x, K);
  [realclass, x] = sfaPBootstrap(realclass, x, opts, pars, draws);

  moments = lcov_fix(lcov_update(lcov_create(size(x, 2)), x));
  W = lcov_pca(moments, shrink_range(opts.pp_range, input_rank(moments, 1e-7)));
  white = (x - moments.avg) * W';
  white_tst = (xtst - moments.avg) * W';

  n = numel(range_members(opts.pp_range));
  sfa_range = opts.sfa_range;
  if isempty(sfa_range)
    sfa_range = Inf;
  end
  if opts.deg == 2
    hdl = sfa2_create(opts.pp_range, sfa_range, 'PCA2', 'ORD1');
  else
    hdl = sfa1_create(sfa_range, 'ORD1');
  end
  if opts.deg == 1 && n < size(x, 2)
    [v, vtst] = deal(white, white_tst);
  else
    [v, vtst] = deal(x, xtst);
  end
  chunks = cell(1, K);
  for k = 1:K
    chunks{k} = v(realclass == classes(k), :);
  end
  hdl = sfa_train(hdl, chunks, 'CLASSIF', 'SVDSFA', opts.epsC);
  res.realclass = realclass;
  res.DSF = hdl.DSF;
  res.y = sfa_execute(hdl, v);
  res.ytst = sfa_execute(hdl, vtst);

  gaussdim = opts.gaussdim;
  if isempty(gaussdim)
    gaussdim = min(K - 1, size(res.y, 2));
  end
  slow = 1:gaussdim;
  [res.predC, res.predT] = predict(res.y(:, slow), realclass, res.ytst(:, slow), opts.CL);
  if opts.gaussprj == 0
    [res.predX, res.predXT] = predict(white, realclass, white_tst, opts.CL);
  else
    [res.predX, res.predXT] = predict(x, realclass, xtst, opts.CL);
  end
  res.errtrn = [mean(res.predC ~= realclass), mean(res.predX ~= realclass)];
  res.errtst = [mean(res.predT ~= realc_tst(:)), mean(res.predXT ~= realc_tst(:))];
end
