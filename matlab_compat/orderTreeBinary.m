function x = orderTreeBinary(u, n)
% orderTreeBinary  The projection on the non-negative max-heaps of a binary tree, numbered level by level.
%
% x = orderTreeBinary(u, n)
%
%     minimise ||x - u||   subject to   x(floor(j/2)) >= x(j) >= 0, with j counted from 1
%
% Args:
%     u: a vector.
%     n: the number of its entries to use, at least 1.
%
% Returns:
%     x: the projection.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 2
    too_few('orderTreeBinary', 'u, n');
end
x = transport({'direct', 'orderTreeBinary', nargout, 0, u, n});
end
