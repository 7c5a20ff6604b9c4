function [C, avg] = covariance(x)
% COVARIANCE  Of the rows of x, about their mean and over n - 1.
  avg = mean(x, 1);
  C = outer_sum(x - avg) / (size(x, 1) - 1);
end
