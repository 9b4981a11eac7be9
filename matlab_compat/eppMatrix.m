function X = eppMatrix(V, n, k, rho, q)
% eppMatrix  The proximal point of the Lq norm, for each row of a matrix.
%
% X = eppMatrix(V, n, k, rho, q)
%
%     minimise  1/2 ||X - V||_F^2 + rho sum_j ||row j of X||_q
%
% Args:
%     V: an n x k matrix.
%     rho: the weight, at least 0.
%     q: the order of the norm, at least 1. A q of 1e6 or more gives the maximum norm.
%
% Returns:
%     X: the minimiser.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('eppMatrix', 'V, n, k, rho, q');
end
X = transport({'direct', 'eppMatrix', nargout, 0, V, n, k, rho, q});
end
