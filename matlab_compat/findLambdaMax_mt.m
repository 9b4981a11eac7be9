function lambdaMax = findLambdaMax_mt(V, n, k, ind, nodes)
% findLambdaMax_mt  The largest dual norm of a tree penalty over the rows of a matrix.
%
% lambdaMax = findLambdaMax_mt(V, n, k, ind, nodes)
%
% The arguments are those of altra_mt.
%
% Returns:
%     lambdaMax: the smallest factor on the weights at which altra_mt gives 0.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('findLambdaMax_mt', 'V, n, k, ind, nodes');
end
lambdaMax = transport({'direct', 'findLambdaMax_mt', nargout, 0, V, n, k, ind, nodes});
end
