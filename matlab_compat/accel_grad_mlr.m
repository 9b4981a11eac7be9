function [W, fval_vec, itr_counter] = accel_grad_mlr(A, Y, lambda, opt)
% accel_grad_mlr  Least squares for several responses with a trace-norm penalty, by accelerated gradient.
%
% [W, fval_vec, itr_counter] = accel_grad_mlr(A, Y, lambda, opt)
%
%     minimise  1/2 ||A W - Y||^2 + lambda ||W||_*
%
% ||W||_* is the sum of the singular values of W. The method is that of Ji and Ye (2009).
%
% Args:
%     A: the m x n design, dense or sparse.
%     Y: the m x k responses.
%     lambda_: the weight of the penalty, at least 0.
%     opt: the options.
%
% Options:
%     L0 (100): the first step constant; the step is 1/L.
%     gamma (1.1): the factor by which the line search raises L after a failed step.
%     W_init (0): the start, n x k.
%     epsilon (1e-5): stop when the objective changes by at most this fraction of its value.
%     max_itr (100): at most max_itr + 1 iterations are run.
%
% Returns:
%     W: the n x k coefficients.
%     fval_vec: the objective after each iteration.
%     itr_counter: the number of iterations.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('accel_grad_mlr', 'A, Y, lambda');
end
if nargin < 4
    opt = [];
end
[W, fval_vec, itr_counter] = transport({'direct', 'accel_grad_mlr', nargout, host_state(), A, Y, lambda, opt});
end
