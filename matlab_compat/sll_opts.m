function opts = sll_opts(opts)
% sll_opts  A copy of opts with the eight common fields present and cleaned.
%
% opts = sll_opts(opts)
%
% Options:
%     init (0): the start. 0 is chosen from the data, 1 is x0, and 2 is zero.
%     maxIter (10000): the iteration limit; below 1 gives the default.
%     tol (1e-3): the tolerance of the stopping rule.
%     tFlag (0): the stopping rule, clipped to 0 to 5.
%     nFlag (0): 1 centres A and scales its columns, 2 centres it and scales its rows.
%     rFlag (0): 1 makes z a fraction of lambda_max.
%     lFlag (0): 1 selects the adaptive line search.
%     mFlag (0): 1 solves the lifted problem.
%
% Returns:
%     opts: the copy. A flag outside its range is 0. Other non-empty fields are untouched.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 1
    opts = [];
end
opts = with_blanks_from(opts, transport({'direct', 'sll_opts', nargout, 0, opts}));
end
