function x = eppVector(v, ind, k, n, rho, q)
% eppVector  The proximal point of the Lq norm, for each of k blocks of a vector.
%
% x = eppVector(v, ind, k, n, rho, q)
%
%     minimise  1/2 ||x - v||^2 + sum_j rho_j ||x_j||_q
%
% Args:
%     v: a vector, of which the first n entries are used.
%     ind: k + 1 boundaries from 0 to n. Block j has entries ind(j)+1 to ind(j+1).
%     rho: k weights, each at least 0.
%     q: the order of the norm, at least 1. A q of 1e6 or more gives the maximum norm.
%
% Returns:
%     x: the minimiser.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 6
    too_few('eppVector', 'v, ind, k, n, rho, q');
end
x = transport({'direct', 'eppVector', nargout, 0, v, ind, k, n, rho, q});
end
