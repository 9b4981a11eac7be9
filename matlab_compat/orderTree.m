function x = orderTree(FileName, u, rootNum, n)
% orderTree  The projection on the non-negative max-heaps of a tree that is read from a file.
%
% x = orderTree(FileName, u, rootNum, n)
%
%     minimise ||x - u||   subject to   x(parent) >= x(child) on every edge, x >= 0
%
% Args:
%     FileName: a text file of records "node count child_1 ... child_count", in any order and
%         separated by any white space. Nodes count from 1. A leaf needs no record.
%     u: a vector.
%     rootNum: the root, counted from 1.
%     n: the number of nodes, and of entries of u to use.
%
% Returns:
%     x: the projection.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 4
    too_few('orderTree', 'FileName, u, rootNum, n');
end
x = transport({'direct', 'orderTree', nargout, host_state(), FileName, u, rootNum, n});
end
