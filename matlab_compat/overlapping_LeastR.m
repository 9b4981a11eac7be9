function [x, funVal, ValueL, res] = overlapping_LeastR(A, y, z, opts)
% overlapping_LeastR  Least squares with the sparse group lasso on groups that may overlap.
%
% [x, funVal, ValueL, res] = overlapping_LeastR(A, y, z, opts)
%
%     minimise  1/2 ||Ax - y||^2 + lambda1 ||x||_1 + lambda2 sum_j w_j ||x_j||
%
% x_j is x at the features of group j. The run starts at x0 or A'y, unscaled, unless init = 2.
%
% Args:
%     A: m samples by n features: dense, sparse or a linear operator.
%     y: m responses.
%     z: lambda1 and lambda2, each at least 0.
%
% Options:
%     G (required): the features of all groups, counted from 1.
%     ind (required): the groups, 3 x g. A column (a, b, w) is the group of features G(a) to
%         G(b), counted from 1, with weight w.
%     rFlag (0): 1 multiplies lambda1, and nothing else, by the lasso's lambda_max.
%     maxIter2: accepted, with no effect.
%     tol2: accepted, with no effect.
%     flag2: accepted, with no effect.
%     init (0): the start. 0 is the solver's own choice, 1 is x0 as it stands, and 2 is x = 0.
%     x0: the start of x, in its shape. Not read under init = 2.
%     maxIter (10000): the iteration limit.
%     tol (1e-3): the tolerance of the stopping rule.
%     tFlag (0): stop when 0: the objective changes by at most tol; 1: by at most tol times
%         itself; 2: it is at most tol; 3: x moves by at most tol; 4: by at most
%         tol*max(||x||, 1); 5: never before maxIter, unless the step vanishes.
%     nFlag (0): 1 uses (A - mu)/nu with one nu a column, and 2 with one nu a row. A is not
%         copied, and x refers to the normalised A.
%     mu (the column means): the centre under nFlag 1 and 2.
%     nu (the root mean squares of the uncentred A): the scale under nFlag 1 and 2.
%     rStartNum (never): restart the momentum after each multiple of this many iterations.
%
% Returns:
%     x: the last iterate, n coefficients with exact zeros.
%     funVal: the objective after each iteration.
%     ValueL: the step constant L of each iteration; the step is 1/L.
%     res: for each iteration, the features (pp) and groups (qq) that the proximal step
%         screened out, its duality gap (gap), its passes (projStep), and the groups that are
%         0 (zg).

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('overlapping_LeastR', 'A, y, z');
end
if nargin < 4
    opts = [];
end
[x, funVal, ValueL, res] = transport({'direct', 'overlapping_LeastR', nargout, host_state(), A, y, z, opts});
end
