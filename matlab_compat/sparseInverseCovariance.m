function Theta = sparseInverseCovariance(S, lambda, opts)
% sparseInverseCovariance  The graphical lasso: a sparse estimate of the inverse of a covariance matrix.
%
% Theta = sparseInverseCovariance(S, lambda, opts)
%
%     maximise  log det Theta - <S, Theta> - lambda sum_ij |Theta_ij|
%
% The diagonal is penalised too. Each sweep solves one lasso per variable and updates W, the
% estimate of the covariance.
%
% Args:
%     S: a symmetric n x n matrix. It may be singular or indefinite if lambda is large enough.
%     lambda_: the weight of the penalty, at least 0.
%     opts: the options.
%
% Options:
%     maxIter (1000): the limit on the number of sweeps. One more sweep computes Theta.
%     xtol: stop when a sweep changes W by at most this, summed over its entries, in the unit of
%         S. The default is 1e-4 for a correlation matrix, and is scaled by the variances for any
%         other S. By default, or at 1e-4 and below, the sweeps also go on until Theta is positive
%         definite.
%     LassoMaxIter, fGap, xGap: accepted, but they have no effect.
%
% Returns:
%     Theta: the n x n estimate, symmetric and with exact zeros.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 2
    too_few('sparseInverseCovariance', 'S, lambda');
end
if nargin < 3
    opts = [];
end
Theta = transport({'direct', 'sparseInverseCovariance', nargout, host_state(), S, lambda, opts});
end
