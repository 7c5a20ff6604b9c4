function hdl = sfa_train(hdl, chunks, method, solver, epsC)
% SFA_TRAIN  Take an SFA object through all its steps on a cell array of chunks.
%   This is shorthand of the reference's own; sfa-tk has no such function.
  hdl.work.epsC = epsC;
  for i = 1:numel(chunks)
    hdl = sfa_step(hdl, chunks{i}, 'preprocessing', method);
  end
  if hdl.deg == 2
    for i = 1:numel(chunks)
      hdl = sfa_step(hdl, chunks{i}, 'expansion', method);
    end
  end
  hdl = sfa_step(hdl, [], 'sfa', solver);
end
