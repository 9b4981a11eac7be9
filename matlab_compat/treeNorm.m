function tree_norm = treeNorm(x, n, ind, nodes)
% treeNorm  The value of a tree penalty at x.
%
% tree_norm = treeNorm(x, n, ind, nodes)
%
%     sum_j w_j ||x restricted to node j||
%
% Args:
%     x: a vector, of which the first n entries are used.
%     ind, nodes: the tree, as in altra. Here the nodes may also overlap.
%
% Returns:
%     tree_norm: the sum.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 4
    too_few('treeNorm', 'x, n, ind, nodes');
end
tree_norm = transport({'direct', 'treeNorm', nargout, 0, x, n, ind, nodes});
end
