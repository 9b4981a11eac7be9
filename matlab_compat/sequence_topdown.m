function x = sequence_topdown(u, n)
% sequence_topdown  The projection on the non-negative, non-increasing sequences, as in sequence_bottomup.
%
% x = sequence_topdown(u, n)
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
    too_few('sequence_topdown', 'u, n');
end
x = transport({'direct', 'sequence_topdown', nargout, 0, u, n});
end
