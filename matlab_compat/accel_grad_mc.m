function [W, b, fval_vec, itr_counter] = accel_grad_mc(A, Y, lambda, opt)
% accel_grad_mc  Logistic regression on matrices with a trace-norm penalty, by accelerated gradient.
%
% [W, b, fval_vec, itr_counter] = accel_grad_mc(A, Y, lambda, opt)
%
%     minimise  sum_i log(1 + exp(-y_i (<W, A_i> + b))) + lambda ||W||_*
%
% ||W||_* is the sum of the singular values of W. The method is that of Ji and Ye (2009).
%
% Args:
%     A: an r x c x m array. Sample A_i is the matrix at index i of the last axis.
%     Y: the m labels, -1 and +1, or 0 and 1.
%     lambda_: the weight of the penalty, at least 0.
%     opt: the options.
%
% Options:
%     L0, gamma, epsilon: as in accel_grad_mlr.
%     W_init (0): the start of W, r x c.
%     b_init (0): the start of b.
%     max_itr (100): the iteration limit, at least 1.
%     loss_prim (-1): stop when the objective is at most this plus 0.01.
%
% Returns:
%     W: the r x c coefficients.
%     b: the intercept.
%     fval_vec: the objective after each iteration.
%     itr_counter: the number of iterations.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('accel_grad_mc', 'A, Y, lambda');
end
if nargin < 4
    opt = [];
end
[W, b, fval_vec, itr_counter] = transport({'direct', 'accel_grad_mc', nargout, host_state(), A, Y, lambda, opt});
end
