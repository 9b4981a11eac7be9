function [X, Z, gap] = tesla_proj(V, Z0, lambda1, lambda2, p, n, maxStep, tol, tau, flag)
% tesla_proj  The fused lasso signal approximator (flsa) of each row of a matrix.
%
% [X, Z, gap] = tesla_proj(V, Z0, lambda1, lambda2, p, n, maxStep, tol, tau, flag)
%
%     minimise 1/2 ||X - V||^2 + lambda1 sum |X(i,j)| + lambda2 sum |X(i,j+1) - X(i,j)|
%
% Args:
%     V: a p x n matrix.
%     Z0, maxStep, tol, tau, flag: settings of SLEP's iterative method. They have no effect here.
%     lambda1: the weight of the L1 norm, at least 0.
%     lambda2: the weight of the total variation along the rows, at least 0.
%     p, n: the numbers of rows and of columns, at least 1.
%
% Returns:
%     X: the minimiser, p x n.
%     Z: the dual solution of each row, p x (n - 1).
%     gap: the duality gap of each row: p zeros.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 10
    too_few('tesla_proj', 'V, Z0, lambda1, lambda2, p, n, maxStep, tol, tau, flag');
end
[X, Z, gap] = transport({'direct', 'tesla_proj', nargout, 0, V, 0, lambda1, lambda2, p, n, 0, 0, 0, 0});
end
