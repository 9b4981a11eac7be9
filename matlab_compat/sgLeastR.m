function [x, funVal, ValueL] = sgLeastR(A, y, z, opts)
% sgLeastR  The sparse group lasso, which selects few groups and few features within each.
%
% [x, funVal, ValueL] = sgLeastR(A, y, z, opts)
%
%     minimise  1/2 ||Ax - y||^2 + lambda1 ||x||_1 + lambda2 sum_j w_j ||x_j||
%
% x_j is group j of x. The run starts at 0 unless init = 1.
%
% Args:
%     A: the data, m samples by n features. It may be dense, sparse or a linear operator.
%     y: m responses.
%     z: lambda1 and lambda2, each at least 0. Under rFlag = 1 they are fractions: lambda1 of
%         the lasso's lambda_max, and lambda2 of the least lambda2 that gives x = 0 at that
%         lambda1.
%     opts: the options below, as a struct or a dict. In Python they may also be keywords.
%
% Options:
%     ind (required): the groups, 3 x N. A column (a, b, w) is the group of features a to b,
%         counted from 1, with weight w. Any two groups must be nested or disjoint.
%     rFlag (0): 1 makes z a fraction of lambda_max, instead of the weight itself.
%     init (0): the start. 0 lets the solver choose, 1 starts at x0, and 2 at zero.
%     x0: the starting coefficients, in the shape of x. Ignored if init = 2.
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
%     rStartNum (never): restart the momentum after each multiple of this many iterations.
%
% Returns:
%     x: the n coefficients after the last iteration. Unselected ones are exactly 0.
%     funVal: the objective after each iteration.
%     ValueL: the step constant L of each iteration; the step is 1/L.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('sgLeastR', 'A, y, z');
end
if nargin < 4
    opts = [];
end
[x, funVal, ValueL] = transport({'direct', 'sgLeastR', nargout, host_state(), A, y, z, opts});
end
