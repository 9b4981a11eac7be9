function [X, funValLambda, C] = pathwise(A, y, z, opts, method_name)
% pathwise  The solutions for p values of z, each started from the one before.
%
% [X, funValLambda, C] = pathwise(A, y, z, opts, method_name)
%
% The values are visited from the sparsest solution on, and reported in the caller's order.
%
% Args:
%     A, y: as the solver takes them.
%     z: p values; for a solver with two weights, p x 2.
%     opts, method_name: as in kFoldCV.
%
% Returns:
%     X: n x p, or n x k x p for the mt and mc solvers.
%     funValLambda: the p final objectives.
%     C: p intercepts, or p x k; 0 for least squares. In Python it is an attribute of the result,
%         which unpacks into the first two.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('pathwise', 'A, y, z, opts, method_name');
end
[X, funValLambda, C] = transport({'direct', 'pathwise', nargout, host_state(), A, y, z, opts, method_name});
end
