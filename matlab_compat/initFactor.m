function ratio = initFactor(x_norm, Ax, y, z, funName, rsL2, x_2norm)
% initFactor  The factor by which a least-squares solver scales a starting direction d.
%
% ratio = initFactor(x_norm, Ax, y, z, funName, rsL2, x_2norm)
%
% With p = <Ax, y>, N = x_norm and D = ||Ax||^2 + rsL2*x_2norm:
%
%     LeastR                        (p - z*N)/D
%     nnLeastR                      the same, but at least 0
%     glLeastR, mtLeastR, mcLeastR  (p - z*N)/||Ax||^2
%     LeastC                        p/D, clipped to [-z/N, z/N]
%     nnLeastC                      p/D, clipped to [0, z/N]
%     mcLeastC                      p/||Ax'*Ax||^2, clipped to [-z/N, z/N]
%
% A denominator of 0 gives 0 for a name that ends in R, and z/N for one that ends in C.
%
% Args:
%     x_norm: the solver's norm of d.
%     Ax: the product of the normalised A with d.
%     y: the response, of the same shape.
%     z: the weight of the penalty, or the radius.
%     funName: one of the names above.
%     rsL2: the ridge weight; needed only where D is.
%     x_2norm: the squared Euclidean norm of d; needed only where D is.
%
% Returns:
%     ratio: the factor.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('initFactor', 'x_norm, Ax, y, z, funName');
end
if nargin < 6
    rsL2 = [];
end
if nargin < 7
    x_2norm = [];
end
ratio = transport({'direct', 'initFactor', nargout, 0, x_norm, Ax, y, z, funName, rsL2, x_2norm});
end
