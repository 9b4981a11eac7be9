function [x, gap, penalty2] = overlapping(v, p, g, lambda1, lambda2, w, G, Y, maxIter, flag, tol)
% overlapping  The proximal point of the overlapping group lasso.
%
% [x, gap, penalty2] = overlapping(v, p, g, lambda1, lambda2, w, G, Y, maxIter, flag, tol)
%
%     minimise 1/2 ||x - v||^2 + lambda1 ||x||_1 + lambda2 sum_i w_i ||x_i||
%
% x_i is x on group i. Unlike the solvers, this function counts features and positions from 0.
% The duality gap is brought down to 1e-14 of the groups' penalty, in at most 100,000 passes.
%
% Args:
%     v: a vector.
%     p: the number of its entries to use.
%     g: the number of groups.
%     lambda1: the weight of the L1 norm, at least 0.
%     lambda2: the weight of the groups, at least 0.
%     w: 3 x g. A column is a group: its first and last position in G, and its weight w_i.
%         A w of any other shape is read in column order, three numbers per group.
%     G: the features of the groups.
%     Y, maxIter, flag, tol: these steer SLEP's iteration, and have no effect. SLEP overwrites
%         Y with its dual solution; here Y is left as it is.
%
% Returns:
%     x: the minimiser.
%     gap: the duality gap reached.
%     penalty2: five numbers: sum_i w_i ||x_i||, the entries and the groups found to be 0 before
%         iterating, the passes over the groups, and the groups on which x is 0.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 11
    too_few('overlapping', 'v, p, g, lambda1, lambda2, w, G, Y, maxIter, flag, tol');
end
[x, gap, penalty2] = transport({'direct', 'overlapping', nargout, 0, v, p, g, lambda1, lambda2, w, G, 0, 0, 0, 0});
end
