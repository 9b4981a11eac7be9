function res = tesla(A, y, lambda1, lambda2, opts)
% tesla  Sparse logistic regression for k tasks in order, such as points in time.
%
% res = tesla(A, y, lambda1, lambda2, opts)
%
%     minimise  1/m sum_i log(1 + exp(-y_i (a_i'x_l + c_l)))
%               + lambda1 sum|x| + lambda2 sum_l ||x_(l+1) - x_l||_1
%
% l is the task of sample i. lambda_max is that of mtLogisticR with q = 1.
%
% Args:
%     A: m samples by n features: dense, sparse or a linear operator.
%     y: m labels, -1 and +1 or 0 and 1.
%     lambda1, lambda2: the weights, each at least 0.
%
% Options:
%     rFlag (0): 1 makes lambda1 a fraction of lambda_max.
%     rFlag2 (0): 1, under rFlag = 1, makes lambda2 a multiple of lambda_max.
%     ind (required): k + 1 boundaries from 0 to m. Task l has rows ind(l)+1 to ind(l+1).
%     init (0): the start. 0 lets the solver choose, 1 starts at x0, and 2 at zero.
%     x0: the starting coefficients, in the shape of x. Ignored if init = 2.
%     c0: the starting intercept. Ignored if init = 2.
%     maxIter (10000): the iteration limit.
%     tol (1e-3): the tolerance of the stopping rule.
%     tFlag (0): the stopping rule. With 0, stop when the objective changes by at most tol;
%         with 1, by at most tol times its value. With 2, stop when the objective is at most
%         tol. With 3, stop when x moves by at most tol; with 4, by at most tol*max(||x||, 1).
%         With 5, run maxIter iterations, unless the step vanishes first.
%     nFlag (0): 1 or 2 normalises A to (A - mu)/nu, with one nu per column for 1, and one per
%         row for 2. A is not copied, and x refers to the normalised A.
%     mu (the column means): what nFlag 1 and 2 subtract from each column.
%     nu (the root mean squares of the uncentred A): what nFlag 1 and 2 divide by.
%
% Returns:
%     res: a struct of x (n x k), c, funVal and ValueL as in mtLogisticR; lambda_max; and gap,
%         which is n x iterations and 0, as every proximal step is exact.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 4
    too_few('tesla', 'A, y, lambda1, lambda2');
end
if nargin < 5
    opts = [];
end
res = transport({'direct', 'tesla', nargout, host_state(), A, y, lambda1, lambda2, opts});
end
