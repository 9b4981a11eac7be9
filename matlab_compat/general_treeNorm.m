function tree_norm = general_treeNorm(x, n, G, ind, nodes)
% general_treeNorm  The value at x of a tree penalty whose nodes need not be consecutive.
%
% tree_norm = general_treeNorm(x, n, G, ind, nodes)
%
% Args:
%     x: a vector, of which the first n entries are used.
%     G, ind, nodes: the tree, as in general_altra. Here the nodes may also overlap or repeat an
%         entry.
%
% Returns:
%     tree_norm: the sum of the nodes' weighted norms.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('general_treeNorm', 'x, n, G, ind, nodes');
end
tree_norm = transport({'direct', 'general_treeNorm', nargout, 0, x, n, G, ind, nodes});
end
