function x = general_altra(v, n, G, ind, nodes)
% general_altra  The proximal point of a tree of groups whose entries need not be consecutive.
%
% x = general_altra(v, n, G, ind, nodes)
%
% Args:
%     v, n, ind, nodes: as in altra.
%     G: a list of entries, counted from 1. A column (a, b, w) of ind is the node of the entries
%         G(a) to G(b).
%
% Returns:
%     x: the minimiser of altra's problem.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 5
    too_few('general_altra', 'v, n, G, ind, nodes');
end
x = transport({'direct', 'general_altra', nargout, 0, v, n, G, ind, nodes});
end
