function [W, pobj] = mat_dual(A, Y, lambda, opt)
% mat_dual  Least squares with a trace-norm penalty, as in mat_primal, solved through the dual problem.
%
% [W, pobj] = mat_dual(A, Y, lambda, opt)
%
%     minimise  ||A W - Y||^2 / (2 lambda) + ||W||_*
%
% The singular values of W are not set to exactly 0, so it usually has full rank. If A is nearly
% singular, or the run stalls or has not reached tol in 20,000 iterations, the fallback of
% mat_primal takes over.
%
% Args:
%     A: the m x n design, dense or sparse.
%     Y: the m x k responses.
%     lambda_: the weight of the penalty, above 0.
%     opt: the options.
%
% Options:
%     tol (1e-3): the tolerance on the relative duality gap.
%     freq (10): the gap is tested every freq iterations; 0 means never.
%     alg (3): 1 is Frank-Wolfe, 2 is projected gradient with exact steps, and 3 is projected
%         gradient with a fixed step.
%
% Returns:
%     W: the n x k coefficients.
%     pobj: the objective above, which is that of accel_grad_mlr divided by lambda.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('mat_dual', 'A, Y, lambda');
end
if nargin < 4
    opt = [];
end
[W, pobj] = transport({'direct', 'mat_dual', nargout, host_state(), A, Y, lambda, opt});
end
