function [x, lambda, iter_step] = eplb(v, n, z, lambda0)
% eplb  The Euclidean projection of v on the L1 ball of radius z.
%
% [x, lambda, iter_step] = eplb(v, n, z, lambda0)
%
%     minimise ||x - v||   subject to   ||x||_1 <= z
%
% Args:
%     v: a vector.
%     n: the number of its entries to use.
%     z: the radius, at least 0.
%     lambda0: a guess of the threshold. It has no effect, since the result is exact.
%
% Returns:
%     x: the projection, sign(v) * max(abs(v) - lambda, 0).
%     lambda_: the threshold lambda; 0 if v is inside the ball.
%     iter_step: always 0.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 4
    too_few('eplb', 'v, n, z, lambda0');
end
[x, lambda, iter_step] = transport({'direct', 'eplb', nargout, 0, v, n, z, 0});
end
