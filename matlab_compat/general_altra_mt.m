function X = general_altra_mt(V, n, k, G, ind, nodes)
% general_altra_mt  general_altra of each row of the n x k matrix V; the tree is over its k columns.
%
% X = general_altra_mt(V, n, k, G, ind, nodes)
%
% Returns:
%     X: the minimisers, as rows.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 6
    too_few('general_altra_mt', 'V, n, k, G, ind, nodes');
end
X = transport({'direct', 'general_altra_mt', nargout, 0, V, n, k, G, ind, nodes});
end
