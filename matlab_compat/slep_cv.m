function fit = slep_cv(A, y, varargin)
% slep_cv  Choose Lambda by cross-validation.
%
%     fit = slep_cv(A, y)
%     fit = slep_cv(A, y, loss)
%     fit = slep_cv(..., Name, Value)
%
% It takes all arguments of slep_path except 'Criterion', and these:
%     'CV'        The number of random folds (default 10), which are stratified by task, class and
%                 event. Or your own: a cvpartition, one label per sample, or a logical matrix in
%                 which each column marks the samples that one fold holds out.
%     'Seed'      A whole number that fixes the random folds. Without it they follow rng.
%     'Subjects'  One label per sample. Samples that share one are never on both sides of a fold.
%     'Scoring'   For 'squares': 'mse', 'rmse', 'mae' or 'r2'. For 'huber': 'huber', or those four.
%                 For classes: 'log_loss', 'deviance', 'brier', 'error', 'accuracy',
%                 'balanced_accuracy' or 'auc'. For 'poisson': 'deviance', 'mse' or 'mae'. For 'cox':
%                 'deviance' or 'concordance'. The first of each is the default.
%
% A fold learns nothing from the samples that it holds out. So without 'Lambda', each fold takes the
% same fractions of its own LambdaMax. If 'LambdaRatio' and 'DFmax' are not given either, the path goes
% on below 0.01 of LambdaMax until the score has passed its best value. It may then have more than
% NumLambda fits.
%
% fit has the fields of slep_path, from all samples, and these:
%     Scoring                 The name of the score.
%     Score, SE               1 x L: the mean over the folds, and its standard error.
%     FoldScores              folds x L
%     IndexBest, LambdaBest   The fit with the best Score. In lasso it is IndexMinMSE.
%     Index1SE, Lambda1SE     The largest Lambda whose Score is within one SE of the best.
%     Folds                   The last fold that held out each sample, or 0.
%
% Example:
%     A = randn(100, 30);
%     y = A(:, 1) - A(:, 2) + randn(100, 1) > 0;
%     fit = slep_cv(A, y, 'logistic', 'CV', 5, 'Seed', 1);
%     disp(find(fit.B(:, fit.Index1SE)))
%
% See also slep_path, slep_predict.

if nargin < 2
    too_few('slep_cv', 'A, y');
end
for k = find(cellfun(@(value) isa(value, 'cvpartition'), varargin))
    partition = varargin{k};
    varargin{k} = false(partition.NumObservations, partition.NumTestSets);
    for fold = 1:partition.NumTestSets
        varargin{k}(:, fold) = test(partition, fold);
    end
end
fit = call_typed('slep_cv', [{floor(rand() * 2 ^ 31), A, y}, varargin]);
end
