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
%     init (0): the start. 0 lets the solver choose, 1 starts at x0, and 2 at zero.
%     x0: the starting coefficients, in the shape of x. Ignored if init = 2.
%     c0: the starting intercept. Ignored if init = 2.
%     maxIter (10000): the iteration limit.
%     tol (1e-3): the tolerance of the stopping rule.
%     tFlag (0): the stopping rule. With 0, stop when the objective changes by at most tol;
%         with 1, by at most tol times its value. With 2, stop when the objective is at most
%         tol. With 3, stop when x moves by at most tol; with 4, by at most tol*max(||x||, 1).
%         With 5, run maxIter iterations, unless the step vanishes first.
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
