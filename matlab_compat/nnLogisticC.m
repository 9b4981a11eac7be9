function [x, c, funVal] = nnLogisticC(A, y, z, opts)
% nnLogisticC  Logistic regression with non-negative coefficients and a bound on their sum.
%
% [x, c, funVal] = nnLogisticC(A, y, z, opts)
%
%     minimise  sum_i w_i log(1 + exp(-y_i (a_i'x + c))) + rho/2 ||x||^2
%     over x >= 0, sum(x) <= z
%
% The sample weights w sum to 1. c starts at 0.
%
% Args:
%     A: m samples by n features: dense, sparse or a linear operator.
%     y: m labels, -1 and +1 or 0 and 1.
%     z: the bound in the constraint, above 0.
%
% Options:
%     rsL2 (0): the ridge weight rho, at least 0.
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
%
% Returns:
%     x: the last iterate, n coefficients with exact zeros.
%     c: the intercept.
%     funVal: the objective after each iteration.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('nnLogisticC', 'A, y, z');
end
if nargin < 4
    opts = [];
end
[x, c, funVal] = transport({'direct', 'nnLogisticC', nargout, host_state(), A, y, z, opts});
end
