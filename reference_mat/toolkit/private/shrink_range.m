function range = shrink_range(range, available)
% SHRINK_RANGE  End a range at the last component that exists.
  range(end) = min(range(end), available);
end
