function pred = nearest_neighbour(y, realclass, queries)
% NEAREST_NEIGHBOUR  For each query, the label of the closest row of y.
  pred = zeros(size(queries, 1), 1);
  for t = 1:size(queries, 1)
    [~, closest] = min(sum((y - queries(t, :)) .^ 2, 2));
    pred(t) = realclass(closest);
  end
end
