function [X, C] = pathSolutionLogistic(A, y, z, opts)
% pathSolutionLogistic  Run a logistic solver for p values of z, each time starting from the last solution.
%
% [X, C] = pathSolutionLogistic(A, y, z, opts)
%
% The sparsest solution is found first. The results are in the order in which z was given.
%
% Args:
%     A, y: as the solver takes them.
%     z: p weights of the penalty, or p bounds for a solver whose name ends in C.
%
% Options:
%     fName (required): LogisticR, nnLogisticR, glLogisticR, mtLogisticR, mcLogisticR, LogisticC,
%         nnLogisticC, mtLogisticC or mcLogisticC. All other options go to that solver; init, x0
%         and c0 apply to the first solution only.
%
% Returns:
%     X: the coefficients, n x p, or n x k x p for the mt and mc solvers.
%     C: p intercepts, or p x k.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('pathSolutionLogistic', 'A, y, z');
end
if nargin < 4
    opts = [];
end
[X, C] = transport({'direct', 'pathSolutionLogistic', nargout, host_state(), A, y, z, opts});
end
