function [x, funVal, valueL] = bolasso(A, y, lambda, opts, method_name, nRuns)
% bolasso  Bolasso: least squares on the features that all bootstrap samples select (Bach, 2008).
%
% [x, funVal, valueL] = bolasso(A, y, lambda, opts, method_name, nRuns)
%
% Args:
%     A, y: as the solver takes them.
%     lambda: the solver's z.
%     opts: as in kFoldCV.
%     method_name: any least-squares solver that is called as (A, y, z, opts).
%     nRuns: the number of bootstrap samples, each of m rows drawn with replacement.
%
% Options:
%     threshold (1): the fraction of the bootstrap samples that must select a feature.
%     random_state, n_jobs: as in kFoldCV.
%
% Returns:
%     x: the fit on all rows and the kept features, and 0 elsewhere. It has no sparsity penalty,
%         but keeps rsL2, and x >= 0 for the nn solvers. If the fit is not unique, it is the one
%         of smallest norm.
%     funVal: the final objective on each sample.
%     valueL: the final step constant on each. After a certified fit it is that of one further
%         iteration.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 6
    too_few('bolasso', 'A, y, lambda, opts, method_name, nRuns');
end
[x, funVal, valueL] = transport({'direct', 'bolasso', nargout, host_state(), A, y, lambda, opts, method_name, nRuns});
end
