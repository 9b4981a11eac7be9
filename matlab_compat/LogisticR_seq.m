function [x, c, funVal, ValueL] = LogisticR_seq(z, opts)
% LogisticR_seq  LogisticR on data that is read from files, so that it need not fit in memory.
%
% [x, c, funVal, ValueL] = LogisticR_seq(z, opts)
%
%     minimise  sum_i w_i log(1 + exp(-y_i (a_i x + c))) + 1/2 rho ||x||^2 + lambda ||x||_1
%
% The files are those of LeastR_seq, with the labels -1 and +1, or 0 and 1.
%
% Args:
%     z: as in LogisticR.
%     opts: the options of LogisticR, and the four below.
%
% Options:
%     fileName, fileNum, m, n (required): as in LeastR_seq.
%
% Returns:
%     x, c, funVal, ValueL: as in LogisticR.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 1
    too_few('LogisticR_seq', 'z');
end
if nargin < 2
    opts = [];
end
[x, c, funVal, ValueL] = transport({'direct', 'LogisticR_seq', nargout, host_state(), z, opts});
end
