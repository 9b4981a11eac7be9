function [X, C] = pathSolutionLogistic(A, y, z, opts)
% pathSolutionLogistic  The results of a logistic solver for p values of z, each started from the one before.
%
% [X, C] = pathSolutionLogistic(A, y, z, opts)
%
% The values are visited from the sparsest solution on, and reported in the caller's order.
%
% Args:
%     A, y: as the solver takes them.
%     z: p weights of the penalty, or radii.
%
% Options:
%     fName (required): LogisticR, nnLogisticR, glLogisticR, mtLogisticR, mcLogisticR, LogisticC,
%         nnLogisticC, mtLogisticC or mcLogisticC. All other options go to that solver; init,
%         x0 and c0 hold for the first value visited.
%
% Returns:
%     X: n x p, or n x k x p for the mt and mc solvers.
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
