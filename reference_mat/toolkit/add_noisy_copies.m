function [realclass, x] = add_noisy_copies(realclass, x, pars, draws)
% ADD_NOISY_COPIES  Append pars.ncopies noisy copies of the rows (Sec. 4.2 of the paper).
%   Nothing is drawn here. draws.order is a permutation of 1:N, whose head gives the rows
%   left over after whole passes; row c of draws.noise is the N(0, 1) noise of copy c.
  realclass = realclass(:);
  [N, F] = size(x);
  sources = [];
  for pass = 1:floor(pars.ncopies / N)
    sources = [sources, 1:N];
  end
  for i = 1:mod(pars.ncopies, N)
    sources(end + 1) = draws.order(i);
  end

  copies = zeros(pars.ncopies, F);
  for c = 1:pars.ncopies
    n = sources(c);
    own_class = x(realclass == realclass(n), :);
    switch pars.ncmethod
      case 1
        centre = x(n, :);
        sigma = std(x, 0, 1);
      case 2
        centre = mean(own_class, 1);
        sigma = std(x, 0, 1);
      case 3
        centre = mean(own_class, 1);
        sigma = std(own_class, 0, 1);
    end
    for i = 1:F
      copies(c, i) = centre(i) + pars.ncsigma * sigma(i) * draws.noise(c, i);
    end
  end
  x = [x; copies];
  realclass = [realclass; realclass(sources)];

  if pars.ncsort
    order = [];
    for label = unique(realclass)'
      order = [order; find(realclass == label)];
    end
    x = x(order, :);
    realclass = realclass(order);
  end
end
