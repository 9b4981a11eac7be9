function acc = LogisticRTest(A, y, x, c)
% LogisticRTest  The accuracy of a logistic model: the fraction of labels that equal the sign of Ax + c.
%
% acc = LogisticRTest(A, y, x, c)
%
% Args:
%     A: m samples by n features. It is not normalised.
%     y: m labels, or m x k: -1 and +1, or 0 and 1.
%     x: n coefficients, or n x k.
%     c: the intercept, or k of them.
%
% Returns:
%     acc: the fraction, from 0 to 1. Where Ax + c is 0, the predicted label is +1.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 4
    too_few('LogisticRTest', 'A, y, x, c');
end
acc = transport({'direct', 'LogisticRTest', nargout, host_state(), A, y, x, c});
end
