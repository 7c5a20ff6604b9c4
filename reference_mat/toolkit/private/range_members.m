function members = range_members(range)
% RANGE_MEMBERS  The component numbers in a range: n is 1 to n, and [a, b] is a to b.
  if isscalar(range)
    members = 1:range;
  else
    members = range(1):range(2);
  end
end
