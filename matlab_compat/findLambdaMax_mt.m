function lambdaMax = findLambdaMax_mt(V, n, k, ind, nodes)
% findLambdaMax_mt  The largest findLambdaMax over the rows of the n x k matrix V.
%
% lambdaMax = findLambdaMax_mt(V, n, k, ind, nodes)
%
% Returns:
%     lambdaMax: the least factor on the weights at which altra_mt gives 0.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('findLambdaMax_mt', 'V, n, k, ind, nodes');
end
lambdaMax = transport({'direct', 'findLambdaMax_mt', nargout, 0, V, n, k, ind, nodes});
end
