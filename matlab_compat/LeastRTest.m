function err = LeastRTest(A, y, x)
% LeastRTest  The root mean square error of the predictions Ax of a least-squares model.
%
% err = LeastRTest(A, y, x)
%
% Args:
%     A: m samples by n features. It is not normalised.
%     y: m responses, or m x k.
%     x: n coefficients, or n x k.
%
% Returns:
%     err: the root mean square over all entries.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 3
    too_few('LeastRTest', 'A, y, x');
end
err = transport({'direct', 'LeastRTest', nargout, host_state(), A, y, x});
end
