function X = general_altra_mt(V, n, k, G, ind, nodes)
% general_altra_mt  The proximal point of general_altra, for each row of a matrix.
%
% X = general_altra_mt(V, n, k, G, ind, nodes)
%
% Args:
%     V: an n x k matrix.
%     G, ind, nodes: a tree over the k columns, as in general_altra.
%
% Returns:
%     X: an n x k matrix. Each row is general_altra of that row of V.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 6
    too_few('general_altra_mt', 'V, n, k, G, ind, nodes');
end
X = transport({'direct', 'general_altra_mt', nargout, 0, V, n, k, G, ind, nodes});
end
