function [reducedDimensionA, xProbabilities, info] = stabilitySelection(nRuns, A, y, z, opts, method_name)
% stabilitySelection  Stability selection: keep the features that random halves of the samples select.
%
% [reducedDimensionA, xProbabilities, info] = stabilitySelection(nRuns, A, y, z, opts, method_name)
%
% Each run solves the path z on floor(m/2) rows, drawn without replacement and stratified by task
% and class. It selects the features whose coefficients are not all exactly 0. The method is that
% of Meinshausen and Buehlmann (2010).
%
% Args:
%     nRuns: the number of half-samples.
%     A, y: as the solver takes them.
%     z: p values; for a solver with two weights, p x 2.
%     opts, method_name: as in kFoldCV.
%
% Options:
%     threshold (0.6): the score that a feature needs to be kept.
%     score ('max'): a feature's score is the 'max' or the 'mean', over z, of the fraction of the
%         runs that select it.
%     max_features: stop each path before more than this many features have entered it.
%     false_positives: stop each path early enough that the error bound is at most this.
%     pairs (1 if nRuns is even): 1 makes the runs come in pairs, on two disjoint halves.
%     random_state, n_jobs: as in kFoldCV.
%
% Returns:
%     reducedDimensionA: the columns of A whose score reaches the threshold, not normalised.
%     xProbabilities: the n scores.
%     info: selected (their indices, from 1), frequencies (n x p), entry_frequencies (n x k x p),
%         mean_score, q (the mean number of features on a path) and error_bound (on the expected
%         false selections). In Python the result unpacks into the first two, and has the
%         attributes info and details, a slep.selection.Stability.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 6
    too_few('stabilitySelection', 'nRuns, A, y, z, opts, method_name');
end
[reducedDimensionA, xProbabilities, info] = transport({'direct', 'stabilitySelection', nargout, host_state(), nRuns, A, y, z, opts, method_name});
end
