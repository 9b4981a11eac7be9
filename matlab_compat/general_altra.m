function x = general_altra(v, n, G, ind, nodes)
% general_altra  altra for nodes of any entries: a column (a, b, w) of ind is the entries G(a) to G(b).
%
% x = general_altra(v, n, G, ind, nodes)
%
% Returns:
%     x: the minimiser.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('general_altra', 'v, n, G, ind, nodes');
end
x = transport({'direct', 'general_altra', nargout, 0, v, n, G, ind, nodes});
end
