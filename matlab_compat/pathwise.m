function [X, funValLambda, C] = pathwise(A, y, z, opts, method_name)
% pathwise  Run any solver for p values of z, each time starting from the last solution.
%
% [X, funValLambda, C] = pathwise(A, y, z, opts, method_name)
%
% The sparsest solution is found first. The results are in the order in which z was given.
%
% Args:
%     A, y: as the solver takes them.
%     z: p values; for a solver with two weights, p x 2.
%     opts, method_name: as in kFoldCV.
%
% Returns:
%     X: the coefficients, n x p, or n x k x p for the mt and mc solvers.
%     funValLambda: the p final objectives.
%     C: p intercepts, or p x k; 0 for least squares. In Python it is an attribute of the result,
%         which unpacks into the first two.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('pathwise', 'A, y, z, opts, method_name');
end
[X, funValLambda, C] = transport({'direct', 'pathwise', nargout, host_state(), A, y, z, opts, method_name});
end
