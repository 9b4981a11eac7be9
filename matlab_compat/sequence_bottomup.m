function x = sequence_bottomup(u, n)
% sequence_bottomup  The Euclidean projection on the non-negative, non-increasing sequences.
%
% x = sequence_bottomup(u, n)
%
%     minimise ||x - u||   subject to   x(1) >= x(2) >= ... >= x(n) >= 0
%
% Args:
%     u: a vector.
%     n: the number of its entries to use, at least 1.
%
% Returns:
%     x: the projection.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 2
    too_few('sequence_bottomup', 'u, n');
end
x = transport({'direct', 'sequence_bottomup', nargout, 0, u, n});
end
