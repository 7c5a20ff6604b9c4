function y = sfa_execute(hdl, x)
% SFA_EXECUTE  The outputs of a trained SFA object, one row of x at a time.
  y = zeros(size(x, 1), size(hdl.SF, 1));
  for t = 1:size(x, 1)
    v = x(t, :) - hdl.avg0;
    if hdl.deg == 2
      v = expansion(hdl, v * hdl.W0') - hdl.avg1;
    end
    y(t, :) = v * hdl.SF';
  end
end
