function X = pathSolutionLeast(A, y, z, opts)
% pathSolutionLeast  The results of a least-squares solver for p values of z, each started from the one before.
%
% X = pathSolutionLeast(A, y, z, opts)
%
% The values are visited from the sparsest solution on, and reported in the caller's order.
%
% Args:
%     A, y: as the solver takes them.
%     z: p weights of the penalty, or radii.
%
% Options:
%     fName (required): LeastR, nnLeastR, glLeastR, mtLeastR, mcLeastR, LeastC, nnLeastC,
%         mtLeastC or mcLeastC. All other options go to that solver; init and x0 hold for the
%         first value visited.
%
% Returns:
%     X: n x p, or n x k x p for the mt and mc solvers.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('pathSolutionLeast', 'A, y, z');
end
if nargin < 4
    opts = [];
end
X = transport({'direct', 'pathSolutionLeast', nargout, host_state(), A, y, z, opts});
end
