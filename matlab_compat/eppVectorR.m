function [x, t] = eppVectorR(u, v, ind, n, k)
% eppVectorR  The Euclidean projection of (u, v) on the set where ||x_j||_2 <= t_j for each of k blocks.
%
% [x, t] = eppVectorR(u, v, ind, n, k)
%
% Args:
%     u: a vector, of which the first n entries are used.
%     v: one entry a block.
%     ind: k + 1 boundaries from 0 to n. Block j has entries ind(j)+1 to ind(j+1).
%
% Returns:
%     x: the projection's n first entries.
%     t: its k bounds.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('eppVectorR', 'u, v, ind, n, k');
end
[x, t] = transport({'direct', 'eppVectorR', nargout, 0, u, v, ind, n, k});
end
