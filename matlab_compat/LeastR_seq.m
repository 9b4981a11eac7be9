function [x, funVal, ValueL] = LeastR_seq(z, opts)
% LeastR_seq  LeastR on data that is read from files, so that it need not fit in memory.
%
% [x, funVal, ValueL] = LeastR_seq(z, opts)
%
%     minimise  1/2 ||A x - y||^2 + 1/2 rho ||x||^2 + lambda ||x||_1
%
% The files are in LIBSVM format. Each line is a sample: y_i, then pairs j:A_ij with j ascending
% from 1. One file at a time is in memory. The text is parsed once, into a temporary file of 12
% bytes per entry, which is removed at the end. The environment variable TMPDIR sets its folder.
% This needs scikit-learn.
%
% Args:
%     z: as in LeastR.
%     opts: the options of LeastR, and the four below.
%
% Options:
%     fileName (required): file k is <fileName>_<k>.txt.
%     fileNum (required): the number of files; k runs from 1.
%     m, n (required): the number of samples in all files together, and of features.
%
% Returns:
%     x, funVal, ValueL: as in LeastR.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 1
    too_few('LeastR_seq', 'z');
end
if nargin < 2
    opts = [];
end
[x, funVal, ValueL] = transport({'direct', 'LeastR_seq', nargout, host_state(), z, opts});
end
