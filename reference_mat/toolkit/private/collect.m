function hdl = collect(hdl, rows, diffs)
% COLLECT  Keep the rows of one chunk and their differences.
  hdl.work.rows = [hdl.work.rows; rows];
  hdl.work.diffs = [hdl.work.diffs; diffs];
end
