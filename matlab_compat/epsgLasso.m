function [X, normx] = epsgLasso(V, rows, cols, lambda1, lambda2, pflag)
% epsgLasso  The proximal point of the sparse-group penalty on the rows of a matrix.
%
% [X, normx] = epsgLasso(V, rows, cols, lambda1, lambda2, pflag)
%
%     minimise  1/2 ||X - V||_F^2 + lambda1 sum|X| + lambda2 sum_j ||row j of X||_q
%
% Args:
%     V: a rows x cols matrix.
%     lambda1, lambda2: the weights, each at least 0.
%     pflag: q. It is 2, or 0 or Inf for the maximum norm.
%
% Returns:
%     X: the minimiser.
%     normx: the two sums above, at X.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 6
    too_few('epsgLasso', 'V, rows, cols, lambda1, lambda2, pflag');
end
[X, normx] = transport({'direct', 'epsgLasso', nargout, 0, V, rows, cols, lambda1, lambda2, pflag});
end
