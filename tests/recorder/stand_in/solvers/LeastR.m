function [x, funVal, ValueL] = LeastR(A, y, z, opts)
% Has the habits of SLEP's solvers, and none of their mathematics.
if nargin < 4
    opts = [];
end
opts = sll_opts(opts);
[x, ~, ~] = eplb(A' * y, size(A, 2), z, 0);
if isfield(opts, 'inside')
    opts.inside();
end
if z < 0
    error('stand_in:negative', 'z is %d%% wrong', 100);
end
funVal = [nargin, z];
if ~isfield(opts, 'no_ValueL')
    ValueL = [1, 2];
end
end
