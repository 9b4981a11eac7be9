function [X, t] = ep21R(U, v, n, k)
% ep21R  The Euclidean projection of (U, v) on the set where ||row j of X||_2 <= t_j for every j.
%
% [X, t] = ep21R(U, v, n, k)
%
% Args:
%     U: an n x k matrix.
%     v: n bounds, one per row.
%
% Returns:
%     X: the part of the projection that belongs to U.
%     t: the part that belongs to v.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 4
    too_few('ep21R', 'U, v, n, k');
end
[X, t] = transport({'direct', 'ep21R', nargout, 0, U, v, n, k});
end
