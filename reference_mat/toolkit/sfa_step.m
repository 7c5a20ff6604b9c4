function hdl = sfa_step(hdl, x, step, method)
% SFA_STEP  Give an SFA object one chunk, or solve it.
%   Linear:    'preprocessing' (method TIMESERIES or CLASSIF), then 'sfa'.
%   Quadratic: 'preprocessing' (no method), 'expansion' (TIMESERIES or CLASSIF),
%              then 'sfa' (SVDSFA or GENEIG).
%   Until then hdl.work holds every row and every difference of the current step.
  switch step
    case 'preprocessing'
      if hdl.deg == 1
        hdl = collect(hdl, x, differences(x, method, hdl.ax_type));
      else
        hdl = collect(hdl, x, timediff(x, 'ORD1'));
      end
    case 'expansion'
      if strcmp(hdl.step, 'preprocessing')
        hdl = close_preprocessing(hdl);
      end
      z = expansion(hdl, (x - hdl.avg0) * hdl.W0');
      hdl = collect(hdl, z, differences(z, method, hdl.ax_type));
    case 'sfa'
      hdl = solve(hdl, method);
  end
  hdl.step = step;
end
