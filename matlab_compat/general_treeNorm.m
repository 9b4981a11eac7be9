function tree_norm = general_treeNorm(x, n, G, ind, nodes)
% general_treeNorm  The penalty of general_altra at x. Here the nodes may also overlap or repeat an entry.
%
% tree_norm = general_treeNorm(x, n, G, ind, nodes)
%
% Returns:
%     tree_norm: the sum of the nodes' weighted norms.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('general_treeNorm', 'x, n, G, ind, nodes');
end
tree_norm = transport({'direct', 'general_treeNorm', nargout, 0, x, n, G, ind, nodes});
end
