function X = altra_mt(V, n, k, ind, nodes)
% altra_mt  altra of each row of the n x k matrix V; the tree is over its k columns.
%
% X = altra_mt(V, n, k, ind, nodes)
%
% Returns:
%     X: the minimisers, as rows.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('altra_mt', 'V, n, k, ind, nodes');
end
X = transport({'direct', 'altra_mt', nargout, 0, V, n, k, ind, nodes});
end
