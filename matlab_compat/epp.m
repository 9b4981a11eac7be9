function [x, c, steps] = epp(v, n, rho, q, c0)
% epp  The proximal point of the Lq norm.
%
% [x, c, steps] = epp(v, n, rho, q, c0)
%
%     minimise  1/2 ||x - v||^2 + rho ||x||_q
%
% Args:
%     v: a vector, of which the first n entries are used.
%     rho: the weight, at least 0.
%     q: the order of the norm, at least 1. A q of 1e6 or more gives the maximum norm.
%     c0: SLEP's guess of c. It has no effect.
%
% Returns:
%     x: the minimiser.
%     c: the level at which v is clipped for the maximum norm; 0 for q = 1, q = 2 or x = 0;
%         otherwise the c with |x_i| + c |x_i|^(q-1) = |v_i|.
%     steps: 0. In SLEP it counts the steps of a root finder.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('epp', 'v, n, rho, q, c0');
end
[x, c, steps] = transport({'direct', 'epp', nargout, 0, v, n, rho, q, c0});
end
