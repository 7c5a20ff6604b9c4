function d = differences(z, method, ax_type)
% DIFFERENCES  Those of one chunk: along time, or z_i - z_j for every pair i < j of a class.
  switch method
    case 'TIMESERIES'
      d = timediff(z, ax_type);
    case 'CLASSIF'
      n = size(z, 1);
      d = zeros(n * (n - 1) / 2, size(z, 2));
      pair = 0;
      for i = 1:n
        for j = i + 1:n
          pair = pair + 1;
          d(pair, :) = z(i, :) - z(j, :);
        end
      end
  end
end
