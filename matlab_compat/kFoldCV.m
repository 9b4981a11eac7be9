function accuracy = kFoldCV(k, A, y, param1, param2, opts, method_name)
% kFoldCV  Cross-validation of a solver in k random folds, over a grid of two parameters.
%
% accuracy = kFoldCV(k, A, y, param1, param2, opts, method_name)
%
% The folds are stratified by task and class. Each fit takes its normalisation, class weights and
% lambda_max from its own rows.
%
% Args:
%     k: the number of folds, from 2 to m.
%     A, y: as the solver takes them.
%     param1: values of z.
%     param2: values of lambda2 for the sparse-group and overlapping solvers, of fusedPenalty for
%         the fused ones, and else of rsL2. If it is empty, the value in opts is used.
%     opts: the solver's options. Without tFlag, tol and maxIter, each fit is solved to a
%         certified gap.
%     method_name: any solver that is called as (A, y, z, opts), such as 'LeastR'.
%
% Options:
%     random_state: a seed, which fixes the folds.
%     n_jobs (-1): the number of threads; -1 is one per core. In MATLAB the default is
%         maxNumCompThreads.
%
% Returns:
%     accuracy: one row for each param1 and one column for each param2, pooled over all held-out
%         predictions. For least squares it is the root mean square error, so lower is better; for
%         the logistic loss it is the fraction of correct labels.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 7
    too_few('kFoldCV', 'k, A, y, param1, param2, opts, method_name');
end
accuracy = transport({'direct', 'kFoldCV', nargout, host_state(), k, A, y, param1, param2, opts, method_name});
end
