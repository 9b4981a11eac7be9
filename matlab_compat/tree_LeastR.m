function [x, funVal, ValueL] = tree_LeastR(A, y, z, opts)
% tree_LeastR  Least squares with a tree of groups over the features.
%
% [x, funVal, ValueL] = tree_LeastR(A, y, z, opts)
%
%     minimise  1/2 ||Ax - y||^2 + lambda sum_j w_j ||x restricted to node j||
%
% lambda is z, or under rFlag = 1 z times the smallest lambda that gives x = 0. The run starts at
% 0 unless init = 1.
%
% Args:
%     A: m samples by n features: dense, sparse or a linear operator.
%     y: m responses.
%     z: the weight of the penalty, at least 0.
%
% Options:
%     ind (required): the tree, 3 x N. A column (a, b, w) is the node of coordinates a to b,
%         counted from 1, with weight w. A first column (-1, -1, w) makes each coordinate a
%         leaf of weight w. Any two nodes must be nested or disjoint. Their order does not
%         matter.
%     G: a list of coordinates, counted from 1, for nodes that are not consecutive. A column
%         (a, b, w) is then the node of G(a) to G(b).
%     lambdaMax: the lambda_max to use under rFlag = 1. With -1 nothing is solved, and every
%         output is lambda_max.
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
%     rStartNum (never): restart the momentum after each multiple of this many iterations.
%
% Returns:
%     x: the last iterate, n coefficients with exact zeros.
%     funVal: the objective after each iteration.
%     ValueL: the step constant L of each iteration; the step is 1/L.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('tree_LeastR', 'A, y, z');
end
if nargin < 4
    opts = [];
end
[x, funVal, ValueL] = transport({'direct', 'tree_LeastR', nargout, host_state(), A, y, z, opts});
end
