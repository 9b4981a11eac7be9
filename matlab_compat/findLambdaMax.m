function lambdaMax = findLambdaMax(v, n, ind, nodes)
% findLambdaMax  The least factor on the weights at which altra gives 0: the dual norm of the tree at v.
%
% lambdaMax = findLambdaMax(v, n, ind, nodes)
%
% It is an error if v is not 0 at an entry that lies in no node of positive weight.
%
% Returns:
%     lambdaMax: the factor, rounded up by at most 1e-12 of itself.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 4
    too_few('findLambdaMax', 'v, n, ind, nodes');
end
lambdaMax = transport({'direct', 'findLambdaMax', nargout, 0, v, n, ind, nodes});
end
