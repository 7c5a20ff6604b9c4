function d = timediff(x, ax_type)
% TIMEDIFF  The sum of b_k * x(t - k), for each t that has all its terms.
  switch ax_type
    case 'ORD1'
      b = [1, -1];
    case 'ORD3a'
      b = [2, -9, 18, -11] / 6;
    case 'SCD'
      b = [1, -2, 1];
    case 'TRD'
      b = [-1, 3, -3, 1];
  end
  lag = numel(b) - 1;
  d = zeros(max(size(x, 1) - lag, 0), size(x, 2));
  for t = lag + 1:size(x, 1)
    for k = 0:lag
      d(t - lag, :) = d(t - lag, :) + b(k + 1) * x(t - k, :);
    end
  end
end
