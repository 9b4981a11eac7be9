function [W, fval_vec, itr_counter] = accel_grad_mtl(A, Y, lambda, opt)
% accel_grad_mtl  Least squares for several tasks with a trace-norm penalty, by accelerated gradient.
%
% [W, fval_vec, itr_counter] = accel_grad_mtl(A, Y, lambda, opt)
%
%     minimise  1/2 sum_l ||A_l w_l - y_l||^2 + lambda ||W||_*
%
% w_l is column l of W, and ||W||_* is the sum of the singular values of W. The method is that of
% Ji and Ye (2009).
%
% Args:
%     A: a list (a cell array) of k designs A_l, each m_l x n, dense or sparse.
%     Y: a list of k responses y_l, each of m_l entries.
%     lambda_: the weight of the penalty, at least 0.
%     opt: the options.
%
% Options:
%     L0, gamma, W_init, epsilon, max_itr: as in accel_grad_mlr.
%
% Returns:
%     W: the n x k coefficients, one column per task.
%     fval_vec: the objective after each iteration.
%     itr_counter: the number of iterations.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('accel_grad_mtl', 'A, Y, lambda');
end
if nargin < 4
    opt = [];
end
[W, fval_vec, itr_counter] = transport({'direct', 'accel_grad_mtl', nargout, host_state(), A, Y, lambda, opt});
end
