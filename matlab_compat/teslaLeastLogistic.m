function res = teslaLeastLogistic(A, B, y, b, lambda1, lambda2, opts)
% teslaLeastLogistic  The model of tesla, with an added least-squares loss on more data for the same tasks.
%
% res = teslaLeastLogistic(A, B, y, b, lambda1, lambda2, opts)
%
%     minimise  the objective of tesla + 1/2 sum_l ||B_l x_l - b_l||^2
%
% SLEP's function is unfinished, so this objective is slep's own. To change the weight of the
% added term, scale B and b.
%
% Args:
%     A, y: the samples and labels of the logistic loss.
%     B, b: the samples and responses of the squared loss.
%     lambda1, lambda2: the absolute weights, each at least 0.
%
% Options:
%     ind1 (required): the k + 1 boundaries of the tasks in A, from 0 to its rows.
%     ind2 (required): the boundaries of the tasks in B. A task may have no rows there.
%     init (0): the start. 0 is the solver's own choice, 1 is x0 as it stands, and 2 is x = 0.
%     x0: the start of x, in its shape. Not read under init = 2.
%     c0: the start of c. Not read under init = 2.
%     maxIter (10000): the iteration limit.
%     tol (1e-3): the tolerance of the stopping rule.
%     tFlag (0): stop when 0: the objective changes by at most tol; 1: by at most tol times
%         itself; 2: it is at most tol; 3: x moves by at most tol; 4: by at most
%         tol*max(||x||, 1); 5: never before maxIter, unless the step vanishes.
%
% Returns:
%     res: the struct of tesla, without lambda_max.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 6
    too_few('teslaLeastLogistic', 'A, B, y, b, lambda1, lambda2');
end
if nargin < 7
    opts = [];
end
res = transport({'direct', 'teslaLeastLogistic', nargout, host_state(), A, B, y, b, lambda1, lambda2, opts});
end
