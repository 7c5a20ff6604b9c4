function [predC, prob, hdg] = gaussClassifier(hdg, y, realC, method, CL)
% GAUSSCLASSIFIER  One Gaussian per class. 'train' fits hdg and predicts; 'apply' predicts.
%   prob has one column of posteriors per class, in the order of the sorted labels.
  if strcmp(method, 'train')
    hdg = struct('classes', unique(realC(:)));
    for k = 1:numel(hdg.classes)
      members = y(realC == hdg.classes(k), :);
      [C, hdg.mean(k, :)] = covariance(members);
      for i = 1:size(C, 1)
        C(i, i) = max(C(i, i), CL.epsD);
      end
      if CL.aligned
        C = diag(diag(C));
      end
      hdg.cov(:, :, k) = C;
      hdg.prior(k) = size(members, 1) / size(y, 1);
    end
  end

  % Logarithms, because far from every class all the densities underflow.
  score = zeros(size(y, 1), numel(hdg.classes));
  for k = 1:numel(hdg.classes)
    C = hdg.cov(:, :, k);
    for t = 1:size(y, 1)
      d = y(t, :) - hdg.mean(k, :);
      score(t, k) = log(hdg.prior(k)) - log(det(2 * pi * C)) / 2 - d * (C \ d') / 2;
    end
  end
  [best, winner] = max(score, [], 2);
  predC = hdg.classes(winner);
  prob = exp(score - best);
  prob = prob ./ sum(prob, 2);
end
