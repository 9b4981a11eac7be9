function [x, c, funVal, ValueL] = sgLogisticR(A, y, z, opts)
% sgLogisticR  Logistic regression with the sparse group lasso.
%
% [x, c, funVal, ValueL] = sgLogisticR(A, y, z, opts)
%
%     minimise  sum_i s_i log(1 + exp(-y_i (a_i'x + c)))
%               + lambda1 ||x||_1 + lambda2 sum_j w_j ||x_j||
%
% The sample weights s sum to 1, and x_j is group j of x.
%
% Args:
%     A: m samples by n features: dense, sparse or a linear operator.
%     y: m labels, -1 and +1 or 0 and 1.
%     z: lambda1 and lambda2, each at least 0. Under rFlag = 1 they are fractions: lambda1 of
%         the lasso's lambda_max, and lambda2 of the least lambda2 that gives x = 0 at that
%         lambda1.
%
% Options:
%     ind (required): the groups, 3 x N. A column (a, b, w) is the group of features a to b,
%         counted from 1, with weight w. Any two groups must be nested or disjoint.
%     rFlag (0): 1 makes z a fraction of lambda_max.
%     init (0): the start. 0 is the solver's own choice, 1 is x0 as it stands, and 2 is x = 0.
%     x0: the start of x, in its shape. Not read under init = 2.
%     c0: the start of c. Not read under init = 2.
%     maxIter (10000): the iteration limit.
%     tol (1e-3): the tolerance of the stopping rule.
%     tFlag (0): stop when 0: the objective changes by at most tol; 1: by at most tol times
%         itself; 2: it is at most tol; 3: x moves by at most tol; 4: by at most
%         tol*max(||x||, 1); 5: never before maxIter, unless the step vanishes.
%     nFlag (0): 1 uses (A - mu)/nu with one nu a column, and 2 with one nu a row. A is not
%         copied, and x refers to the normalised A.
%     mu (the column means): the centre under nFlag 1 and 2.
%     nu (the root mean squares of the uncentred A): the scale under nFlag 1 and 2.
%     sWeight (1, 1): the weights of a positive and of a negative sample.
%     rStartNum (never): restart the momentum after each multiple of this many iterations.
%
% Returns:
%     x: the last iterate, n coefficients with exact zeros.
%     c: the intercept.
%     funVal: the objective after each iteration.
%     ValueL: the step constant L of each iteration; the step is 1/L.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('sgLogisticR', 'A, y, z');
end
if nargin < 4
    opts = [];
end
[x, c, funVal, ValueL] = transport({'direct', 'sgLogisticR', nargout, host_state(), A, y, z, opts});
end
