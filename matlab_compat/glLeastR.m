function [x, funVal, ValueL] = glLeastR(A, y, z, opts)
% glLeastR  The group lasso, which selects whole groups of features.
%
% [x, funVal, ValueL] = glLeastR(A, y, z, opts)
%
%     minimise  1/2 ||Ax - y||^2 + lambda sum_j w_j ||x_j||_q
%
% x_j is group j of x. lambda is z, or under rFlag = 1 z times the smallest lambda that gives x =
% 0.
%
% Args:
%     A: m samples by n features: dense, sparse or a linear operator.
%     y: m responses.
%     z: the weight of the penalty, at least 0.
%
% Options:
%     ind (required): boundaries from 0 to n. Group j has features ind(j)+1 to ind(j+1).
%     gWeight (all 1): the weight w_j of each group, above 0.
%     q (2): the norm within a group, from 1 to Inf. mFlag applies only if q = 2.
%     rFlag (0): 1 makes z a fraction of lambda_max.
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
%     mFlag (0): 1 solves the lifted problem, in which a bound t stands for each norm.
%     lFlag (0): 1 selects the adaptive line search; where mFlag is read it needs mFlag = 1.
%
% Returns:
%     x: the last iterate, n coefficients with exact zeros.
%     funVal: the objective after each iteration.
%     ValueL: the step constant L of each iteration; the step is 1/L.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('glLeastR', 'A, y, z');
end
if nargin < 4
    opts = [];
end
[x, funVal, ValueL] = transport({'direct', 'glLeastR', nargout, host_state(), A, y, z, opts});
end
