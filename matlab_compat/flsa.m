function [x, z, infor] = flsa(v, z0, lambda1, lambda2, n, maxStep, tol, tau, flag)
% flsa  The fused lasso signal approximator, solved exactly in linear time.
%
% [x, z, infor] = flsa(v, z0, lambda1, lambda2, n, maxStep, tol, tau, flag)
%
%     minimise 1/2 ||x - v||^2 + lambda1 ||x||_1 + lambda2 sum_j |x(j+1) - x(j)|
%
% Args:
%     v: a vector.
%     z0, maxStep, tol, tau, flag: settings of SLEP's iterative method. They have no effect here.
%     lambda1: the weight of the L1 norm, at least 0.
%     lambda2: the weight of the total variation, at least 0.
%     n: the number of entries of v to use, at least 1.
%
% Returns:
%     x: the minimiser. Fused neighbours are exactly equal.
%     z: the dual solution, n - 1 running sums of u - v, where u is x for lambda1 = 0.
%     infor: four numbers: the duality gap (0), the iterations (0), the smallest lambda2 at which
%         u is constant, and the number of jumps of u.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 9
    too_few('flsa', 'v, z0, lambda1, lambda2, n, maxStep, tol, tau, flag');
end
[x, z, infor] = transport({'direct', 'flsa', nargout, 0, v, 0, lambda1, lambda2, n, 0, 0, 0, 0});
end
