function [x, c, funVal, ValueL] = LogisticR(A, y, z, opts)
% LogisticR  Logistic regression with an L1 penalty.
%
% [x, c, funVal, ValueL] = LogisticR(A, y, z, opts)
%
%     minimise  sum_i w_i log(1 + exp(-y_i (a_i'x + c))) + rho/2 ||x||^2 + lambda ||x||_1
%
% The sample weights w sum to 1. lambda is z and rho is rsL2; under rFlag = 1 both are multiplied
% by lambda_max, the smallest lambda that gives x = 0. c starts at the log-odds of the classes.
%
% Args:
%     A: m samples by n features: dense, sparse or a linear operator.
%     y: m labels, -1 and +1 or 0 and 1.
%     z: the weight of the penalty, at least 0.
%
% Options:
%     rFlag (0): 1 makes z a fraction of lambda_max.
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
%     mFlag (0): 1 solves the lifted problem, in which a bound t stands for each norm.
%     lFlag (0): 1 selects the adaptive line search; where mFlag is read it needs mFlag = 1.
%
% Returns:
%     x: the last iterate, n coefficients with exact zeros.
%     c: the intercept.
%     funVal: the objective after each iteration.
%     ValueL: the step constant L of each iteration; the step is 1/L.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('LogisticR', 'A, y, z');
end
if nargin < 4
    opts = [];
end
[x, c, funVal, ValueL] = transport({'direct', 'LogisticR', nargout, host_state(), A, y, z, opts});
end
