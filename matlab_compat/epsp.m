function [x, lambda, iter_step] = epsp(v, n, z, lambda0)
% epsp  The Euclidean projection of v on the simplex whose entries add up to z.
%
% [x, lambda, iter_step] = epsp(v, n, z, lambda0)
%
%     minimise ||x - v||   subject to   x >= 0, sum(x) = z
%
% Args:
%     v: a vector.
%     n: the number of its entries to use, at least 1.
%     z: the sum, at least 0.
%     lambda0: a guess of the threshold. It has no effect, since the result is exact.
%
% Returns:
%     x: the projection, max(v - lambda, 0).
%     lambda_: the threshold lambda, of either sign.
%     iter_step: always 0.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 4
    too_few('epsp', 'v, n, z, lambda0');
end
[x, lambda, iter_step] = transport({'direct', 'epsp', nargout, 0, v, n, z, 0});
end
