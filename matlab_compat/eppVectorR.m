function [x, t] = eppVectorR(u, v, ind, n, k)
% eppVectorR  The Euclidean projection of (u, v) on the set where ||x_j||_2 <= t_j for each of k blocks.
%
% [x, t] = eppVectorR(u, v, ind, n, k)
%
% Args:
%     u: a vector, of which the first n entries are used.
%     v: k bounds, one per block.
%     ind: k + 1 boundaries from 0 to n. Block j has entries ind(j)+1 to ind(j+1).
%
% Returns:
%     x: the n entries of the projection that belong to u.
%     t: its k entries that belong to v.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('eppVectorR', 'u, v, ind, n, k');
end
[x, t] = transport({'direct', 'eppVectorR', nargout, 0, u, v, ind, n, k});
end
