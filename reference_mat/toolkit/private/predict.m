function [pred, pred_tst] = predict(y, realclass, ytst, CL)
% PREDICT  Train the classifier that CL names on y, and label both y and ytst.
  switch CL.algo
    case 'gauss'
      [pred, ~, hdg] = gaussClassifier([], y, realclass, 'train', CL);
      pred_tst = gaussClassifier(hdg, ytst, [], 'apply', CL);
    case 'nearneig'
      pred = nearest_neighbour(y, realclass, y);
      pred_tst = nearest_neighbour(y, realclass, ytst);
  end
end
