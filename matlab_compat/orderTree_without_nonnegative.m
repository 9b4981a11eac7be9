function x = orderTree_without_nonnegative(FileName, u, rootNum, n)
% orderTree_without_nonnegative  The projection on the max-heaps, of any sign, of a tree that is read from a file.
%
% x = orderTree_without_nonnegative(FileName, u, rootNum, n)
%
%     minimise ||x - u||   subject to   x(parent) >= x(child) on every edge
%
% Args:
%     FileName: the file of the tree, as for orderTree.
%     u: a vector.
%     rootNum: the root, counted from 1.
%     n: the number of nodes, and of entries of u to use.
%
% Returns:
%     x: the projection.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 4
    too_few('orderTree_without_nonnegative', 'FileName, u, rootNum, n');
end
x = transport({'direct', 'orderTree_without_nonnegative', nargout, host_state(), FileName, u, rootNum, n});
end
