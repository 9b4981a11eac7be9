function [x, c, funVal, ValueL] = mtLogisticC(A, y, z, opts)
% mtLogisticC  Multi-task logistic regression, as in mtLogisticR, but with a constraint and no penalty.
%
% [x, c, funVal, ValueL] = mtLogisticC(A, y, z, opts)
%
%     minimise  1/m sum_i log(1 + exp(-y_i (a_i'x_l + c_l)))  over sum_j ||row j of x||_2 <= z
%
% l is the task of sample i.
%
% Args:
%     A: the data, m samples by n features. It may be dense, sparse or a linear operator.
%     y: m labels, -1 and +1 or 0 and 1.
%     z: the bound in the constraint, above 0.
%     opts: the options below, as a struct or a dict. In Python they may also be keywords.
%
% Options:
%     q (2): no other value is supported.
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
%     lFlag (0): 1 selects the adaptive line search. If the solver has the option mFlag, this
%         needs mFlag = 1.
%
% Returns:
%     x: the n x k coefficients after the last iteration. Unselected ones are exactly 0.
%     c: the k intercepts.
%     funVal: the objective after each iteration.
%     ValueL: the step constant L of each iteration; the step is 1/L.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('mtLogisticC', 'A, y, z');
end
if nargin < 4
    opts = [];
end
[x, c, funVal, ValueL] = transport({'direct', 'mtLogisticC', nargout, host_state(), A, y, z, opts});
end
