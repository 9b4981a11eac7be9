function x = altra(v, n, ind, nodes)
% altra  The proximal point of a tree of groups.
%
% x = altra(v, n, ind, nodes)
%
%     minimise  1/2 ||x - v||^2 + sum_j w_j ||x restricted to node j||
%
% Args:
%     v: a vector, of which the first n entries are used.
%     ind: the tree, of which the first `nodes` columns are used. A column (a, b, w) is the node
%         of entries a to b, counted from 1, with weight w. A first column (-1, -1, w) makes each
%         entry a leaf of weight w. Any two nodes must be nested or disjoint. Their order does not
%         matter. An ind of any other shape is read in column order, three numbers per node.
%
% Returns:
%     x: the minimiser.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 4
    too_few('altra', 'v, n, ind, nodes');
end
x = transport({'direct', 'altra', nargout, 0, v, n, ind, nodes});
end
