function [X, lambda, steps] = ep21d(V, n, k, z, lambda0)
% ep21d  The Euclidean projection of V on the ball where sum_j ||row j of X||_2 <= z.
%
% [X, lambda, steps] = ep21d(V, n, k, z, lambda0)
%
% Args:
%     V: an n x k matrix.
%     z: the radius, at least 0.
%     lambda0: SLEP's guess of lambda. It has no effect.
%
% Returns:
%     X: the projection.
%     lambda: the amount by which each row's norm was reduced; 0 if V is in the ball.
%     steps: 0. In SLEP it counts the steps of a root finder.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('ep21d', 'V, n, k, z, lambda0');
end
[X, lambda, steps] = transport({'direct', 'ep21d', nargout, 0, V, n, k, z, lambda0});
end
