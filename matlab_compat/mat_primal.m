function [W, pobj] = mat_primal(A, Y, lambda, opt)
% mat_primal  Least squares for several responses with a trace-norm penalty, to a duality gap.
%
% [W, pobj] = mat_primal(A, Y, lambda, opt)
%
%     minimise  ||A W - Y||^2 / (2 lambda) + ||W||_*
%
% ||W||_* is the sum of the singular values of W. The method is accelerated proximal gradient in
% the row space of A, from the least-squares solution (Pong, Tseng, Ji and Ye, 2010). If A is
% nearly singular, or the run stalls or has not reached tol in 20,000 iterations, a fallback takes
% over: the same method from 0, and then reweighted least squares, whose W has tiny singular
% values in place of zeros.
%
% Args:
%     A: the m x n design, dense or sparse.
%     Y: the m x k responses.
%     lambda_: the weight of the penalty, above 0.
%     opt: the options.
%
% Options:
%     tol (1e-3): the tolerance on the relative duality gap.
%     freq (10): the gap is tested in iteration j if 2 j is a multiple of this; 0 means never.
%
% Returns:
%     W: the n x k coefficients.
%     pobj: the objective above, which is that of accel_grad_mlr divided by lambda.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('mat_primal', 'A, Y, lambda');
end
if nargin < 4
    opt = [];
end
[W, pobj] = transport({'direct', 'mat_primal', nargout, host_state(), A, Y, lambda, opt});
end
