function [x, funVal, ValueL] = mcLeastC(A, y, z, opts)
% mcLeastC  Least squares for k responses, as in mcLeastR, but with a constraint and no penalty.
%
% [x, funVal, ValueL] = mcLeastC(A, y, z, opts)
%
% minimise  1/2 ||Ax - y||_F^2  over sum_j ||row j of x||_2 <= z
%
% Args:
%     A: m samples by n features: dense, sparse or a linear operator.
%     y: m x k responses.
%     z: the bound in the constraint, above 0.
%
% Options:
%     q (2): no other value is supported.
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
%     lFlag (0): 1 selects the adaptive line search; where mFlag is read it needs mFlag = 1.
%
% Returns:
%     x: the last iterate, n x k coefficients with exact zeros.
%     funVal: the objective after each iteration.
%     ValueL: the step constant L of each iteration; the step is 1/L.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('mcLeastC', 'A, y, z');
end
if nargin < 4
    opts = [];
end
[x, funVal, ValueL] = transport({'direct', 'mcLeastC', nargout, host_state(), A, y, z, opts});
end
