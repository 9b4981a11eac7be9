function lambda2Max = computeLambda2Max(x, n, ind, nodes)
% computeLambda2Max  The largest ratio of a group's norm to its weight.
%
% lambda2Max = computeLambda2Max(x, n, ind, nodes)
%
%     max_j ||x restricted to group j|| / w_j
%
% Args:
%     x: a vector, of which the first n entries are used.
%     ind, nodes: the groups as in altra, but with no column (-1, -1, w). They may overlap.
%
% Returns:
%     lambda2Max: the ratio. A group of weight 0 gives Inf, or 0 if x is 0 on it.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 4
    too_few('computeLambda2Max', 'x, n, ind, nodes');
end
lambda2Max = transport({'direct', 'computeLambda2Max', nargout, 0, x, n, ind, nodes});
end
