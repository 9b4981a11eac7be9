function [Theta, W] = invCov(Theta, W, S, lambda, sum_S, n, LassoMaxIter, fGap, xGap, maxIter, xtol)
% invCov  The graphical lasso of sparseInverseCovariance, with the covariance estimate as well.
%
% [Theta, W] = invCov(Theta, W, S, lambda, sum_S, n, LassoMaxIter, fGap, xGap, maxIter, xtol)
%
% In Python it overwrites Theta and W with the results, and returns them. In MATLAB it only
% returns them.
%
% Args:
%     Theta, W: two n x n arrays of doubles. Their values are not read.
%     S, lambda_: as in sparseInverseCovariance.
%     sum_S: not used.
%     n: the number of variables.
%     LassoMaxIter, fGap, xGap, maxIter, xtol: the options of sparseInverseCovariance.
%
% Returns:
%     Theta: the estimate of the inverse covariance.
%     W: the estimate of the covariance.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 11
    too_few('invCov', 'Theta, W, S, lambda, sum_S, n, LassoMaxIter, fGap, xGap, maxIter, xtol');
end
if nargout == 0
    warning('slep:invCov', 'invCov cannot write into its arguments; use [Theta, W] = invCov(...)');
end
[Theta, W] = transport({'direct', 'invCov', nargout, host_state(), Theta, W, S, lambda, sum_S, n, LassoMaxIter, fGap, xGap, maxIter, xtol});
end
