function lambdaMax = general_findLambdaMax(v, n, G, ind, nodes)
% general_findLambdaMax  The dual norm, as in findLambdaMax, of a tree whose nodes need not be consecutive.
%
% lambdaMax = general_findLambdaMax(v, n, G, ind, nodes)
%
% The arguments are those of general_altra.
%
% Returns:
%     lambdaMax: the smallest factor on the weights at which general_altra gives 0.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('general_findLambdaMax', 'v, n, G, ind, nodes');
end
lambdaMax = transport({'direct', 'general_findLambdaMax', nargout, 0, v, n, G, ind, nodes});
end
