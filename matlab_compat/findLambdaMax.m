function lambdaMax = findLambdaMax(v, n, ind, nodes)
% findLambdaMax  The dual norm of a tree penalty: the smallest factor on the weights at which altra gives 0.
%
% lambdaMax = findLambdaMax(v, n, ind, nodes)
%
% The arguments are those of altra. It is an error if v is not 0 at an entry that is in no node of
% positive weight.
%
% Returns:
%     lambdaMax: the factor, rounded up by at most 1e-12 of its value.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 4
    too_few('findLambdaMax', 'v, n, ind, nodes');
end
lambdaMax = transport({'direct', 'findLambdaMax', nargout, 0, v, n, ind, nodes});
end
