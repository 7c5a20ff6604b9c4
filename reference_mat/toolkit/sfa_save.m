function sfa_save(strct, filename)
% SFA_SAVE  Write an SFA object as the variable strct of a MAT file.
  save('-v7', filename, 'strct');
end
