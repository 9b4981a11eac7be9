function x = orderTreeDepth1(u, n)
% orderTreeDepth1  The projection on the non-negative vectors whose first entry is the largest.
%
% x = orderTreeDepth1(u, n)
%
%     minimise ||x - u||   subject to   x(1) >= x(j) >= 0
%
% Args:
%     u: a vector.
%     n: the number of its entries to use, at least 1.
%
% Returns:
%     x: the projection.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 2
    too_few('orderTreeDepth1', 'u, n');
end
x = transport({'direct', 'orderTreeDepth1', nargout, 0, u, n});
end
