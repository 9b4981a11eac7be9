function lambdaMax = general_findLambdaMax_mt(V, n, k, G, ind, nodes)
% general_findLambdaMax_mt  The largest dual norm over the rows of a matrix, for a tree as in general_altra_mt.
%
% lambdaMax = general_findLambdaMax_mt(V, n, k, G, ind, nodes)
%
% The arguments are those of general_altra_mt.
%
% Returns:
%     lambdaMax: the smallest factor on the weights at which general_altra_mt gives 0.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 6
    too_few('general_findLambdaMax_mt', 'V, n, k, G, ind, nodes');
end
lambdaMax = transport({'direct', 'general_findLambdaMax_mt', nargout, 0, V, n, k, G, ind, nodes});
end
