function opts = sll_opts(opts)
% sll_opts  Fill in the defaults of the eight options that all solvers share.
%
% opts = sll_opts(opts)
%
% Options:
%     init (0): where the run starts. 0 lets the solver choose, 1 starts at x0, and 2 at zero.
%     maxIter (10000): the iteration limit; below 1 gives the default.
%     tol (1e-3): the tolerance of the stopping rule.
%     tFlag (0): the stopping rule, as in LeastR. It is clipped to the range 0 to 5.
%     nFlag (0): 1 centres A and scales its columns, 2 centres it and scales its rows.
%     rFlag (0): 1 makes z a fraction of lambda_max.
%     lFlag (0): 1 selects the adaptive line search.
%     mFlag (0): 1 solves the lifted problem.
%
% Returns:
%     opts: a copy of the given opts with all eight fields. A flag outside its range becomes 0.
%         Other non-empty fields are kept as they are.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 1
    opts = [];
end
opts = with_blanks_from(opts, transport({'direct', 'sll_opts', nargout, 0, opts}));
end
