function [x, t] = ep1R(u, v, n)
% ep1R  The Euclidean projection of (u, v) on the set where |x_j| <= t_j for every j.
%
% [x, t] = ep1R(u, v, n)
%
% Args:
%     u, v: vectors, of which the first n entries are used.
%
% Returns:
%     x: the part of the projection that belongs to u.
%     t: the part that belongs to v.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('ep1R', 'u, v, n');
end
[x, t] = transport({'direct', 'ep1R', nargout, 0, u, v, n});
end
