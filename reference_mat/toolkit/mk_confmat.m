function [confmat, classerr] = mk_confmat(realclass, pred, nclass, classes)
% MK_CONFMAT  Counts by predicted class (rows) and true class (columns); errors by true class.
  confmat = zeros(nclass);
  for t = 1:numel(realclass)
    i = find(classes == pred(t));
    j = find(classes == realclass(t));
    confmat(i, j) = confmat(i, j) + 1;
  end
  classerr = zeros(1, nclass);
  for j = 1:nclass
    classerr(j) = 1 - confmat(j, j) / sum(confmat(:, j));
  end
end
