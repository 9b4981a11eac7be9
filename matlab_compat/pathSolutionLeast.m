function X = pathSolutionLeast(A, y, z, opts)
% pathSolutionLeast  Run a least-squares solver for p values of z, each time starting from the last solution.
%
% X = pathSolutionLeast(A, y, z, opts)
%
% The sparsest solution is found first. The results are in the order in which z was given.
%
% Args:
%     A, y: as the solver takes them.
%     z: p weights of the penalty, or p bounds for a solver whose name ends in C.
%
% Options:
%     fName (required): LeastR, nnLeastR, glLeastR, mtLeastR, mcLeastR, LeastC, nnLeastC, mtLeastC
%         or mcLeastC. All other options go to that solver; init and x0 apply to the first
%         solution only.
%
% Returns:
%     X: the coefficients, n x p, or n x k x p for the mt and mc solvers.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('pathSolutionLeast', 'A, y, z');
end
if nargin < 4
    opts = [];
end
X = transport({'direct', 'pathSolutionLeast', nargout, host_state(), A, y, z, opts});
end
