function X = altra_mt(V, n, k, ind, nodes)
% altra_mt  The proximal point of a tree of groups, for each row of a matrix.
%
% X = altra_mt(V, n, k, ind, nodes)
%
% Args:
%     V: an n x k matrix.
%     ind, nodes: a tree over the k columns, as in altra.
%
% Returns:
%     X: an n x k matrix. Each row is altra of that row of V.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('altra_mt', 'V, n, k, ind, nodes');
end
X = transport({'direct', 'altra_mt', nargout, 0, V, n, k, ind, nodes});
end
