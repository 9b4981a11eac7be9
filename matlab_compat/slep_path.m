function fit = slep_path(A, y, varargin)
% slep_path  Sparse models along a path of Lambda, each with a proof of its accuracy.
%
%     fit = slep_path(A, y)
%     fit = slep_path(A, y, loss)
%     fit = slep_path(..., Name, Value)
%
% Each fit minimises, over the coefficients b and the intercept,
%
%     mean loss + Lambda * (Alpha * penalty(b) + (1 - Alpha) * norm(b)^2 / 2)
%
% For least squares the mean loss is RSS / (2 * N), as in lasso. For the logistic, multinomial,
% Poisson and Cox losses it is the deviance / (2 * N). N is the number of samples, or the sum of the
% Weights. So for 'squares' and 'huber', Lambda is 1 / N of lam in Python's slep.path.
%
% A has one row per sample. It may be full or sparse; double, single, integer or logical.
% y has one entry per sample, or one column per response. Labels may be numeric, logical or a cell of
% char. For several tasks, A and y are cells with one entry per task, and so is every option that has
% a value per sample.
%
% Names and text values may be in any letter case. A value of [] gives the default.
%
% The loss:
%     'Loss'            'squares' (default, or 'normal'), 'huber', 'logistic' (or 'binomial'; the
%                       greater of two labels is the positive one), 'multinomial', 'poisson' or 'cox'.
%                       Unlike in lassoglm, two columns of y are two responses, not counts and trials.
%     'Delta'           For 'huber': the size of residual where outliers begin. Default 1.345.
%     'Censoring'       For 'cox', where y has the times: 1 if censored, 0 if the event occurred, as in
%                       coxphfit. Or give y as [time, event], where event is 1 if it occurred.
%     'Strata'          For 'cox': one label per sample. Each stratum has its own baseline hazard.
%     'Ties'            For 'cox': 'efron' (default), or 'breslow' as in coxphfit.
%     'Weights'         One per sample, at least 0.
%     'Offset'          A known term of each linear predictor, such as log(exposure).
%     'Missing'         What to do with NaN: 'error' (default), 'drop' those samples as lasso does, or
%                       'impute' each column's mean.
%
% The penalty:
%     'Penalty'         'lasso' (default); or one of these, with the options that it takes:
%         'group'          whole groups: 'Groups'. With several responses or classes, each predictor is
%                          a group by default
%         'sparse-group'   groups, and predictors within them: 'Groups', 'L1Ratio' (default 0.5)
%         'latent-group'   a union of groups that overlap, such as gene sets: 'Groups'
%         'overlapping'    keeps a predictor only if it keeps all its groups: 'Groups', 'L1Ratio' (0)
%         'tree'           nested groups: 'Groups'; or the blocks of an image: 'Mask'
%         'fused'          equal neighbours: 'Fusion' (1), 'Along' ('features' or 'tasks')
%         'graph'          equal neighbours in a graph: 'Graph' or 'Mask', with 'Fusion' (1); or
%                          'ResponseGraph', with 'ResponseFusion' (as 'Fusion')
%         'response-tree'  nested groups of responses: 'ResponseGroups'
%         'trace'          several responses with few common factors
%         'adaptive'       the adaptive lasso, which shrinks large coefficients less: 'Power' (1)
%         'mcp', 'scad'    likewise, but not convex, so their fits are not certified: 'Gamma' (3, 3.7)
%         'relaxed'        the lasso with 'Relax', true
%                       Or a sum, such as 'fused + group', with one number per term in 'Factors'.
%     'Relax'           true refits the chosen predictors without the penalty, which must be the lasso
%                       or one on groups. 'Gamma' (default 0) is the weight of the penalised fit in B.
%     'Groups'          One label per column of A; a cell of index vectors, or of cells of
%                       PredictorNames; or a logical matrix with one column per group.
%     'Graph'           An adjacency matrix, or one row [a, b] or [a, b, weight] per edge.
%     'Mask'            A logical 2-D or 3-D array. Each row of A is image(mask).
%     'PenaltyWeights'  One per group, or without groups one per column. 0 leaves it unpenalised, and
%                       Inf keeps it out of the model.
%     'Unpenalized'     Columns that the penalty leaves alone: indices, a logical mask or names.
%     'Alpha'           Above 0 and at most 1 (default). Below 1 it is the elastic net, as in lasso.
%     'Ridge'           Adds Ridge * norm(b)^2 / 2 at every Lambda, which is faster than 'Alpha'. Both
%                       act on unpenalised columns too.
%     'Nonnegative'     true keeps every coefficient at or above 0.
%     'Standardize'     Whether the penalty acts on columns of unit variance. B is in the units of A
%                       either way. Default true, as in lasso; but false without an intercept, and for
%                       'fused' and 'graph', so that fused coefficients come out equal.
%     'Intercept'       Default true. The Cox loss has none.
%
% The path:
%     'Lambda'          The values to fit. With 'Relative', true they are fractions of LambdaMax.
%     'NumLambda'       The number of values if 'Lambda' is not given. Default 100.
%     'LambdaRatio'     The smallest of those, as a fraction of LambdaMax. Default 0.01; in lasso it
%                       is 1e-4.
%     'DFmax'           End the path before the first fit that has more predictors than this.
%     'Criterion'       'ebic' or 'bic' chooses a fit without cross-validation. Unless 'LambdaRatio' is
%                       given, the path then goes on until the criterion has passed its minimum.
%     'RelTol'          A fit ends when Gap <= RelTol * Objective. Default 1e-6. In lasso this name
%                       bounds the last change of b, which proves nothing.
%     'MaxIter'         The most passes for each fit. Default 100000.
%     'PredictorNames'  A cell of char with one name per column of A.
%
% fit is a plain struct, which save and load keep. Its L fits have rising Lambda, as in lasso.
%     B                 predictors x L; or predictors x k x L for k responses, tasks or classes. It is
%                       sparse if k is 1 and it has over 10 million entries.
%     Intercept         k x L
%     Lambda, DF        1 x L. DF counts the predictors in use.
%     LambdaMax         The smallest Lambda at which every penalised coefficient is 0.
%     Objective, Gap    1 x L. The objective is at most Gap above its minimum.
%     Converged         1 x L. Where it is false, there was a warning slep:ConvergenceWarning.
%     Certified         1 x L: whether a fit converged and has a Gap. Gap is NaN for relaxed fits,
%                       'mcp' and 'scad'.
%     AddedRidge        1 x L: 0, or the small 'Ridge' that a refit needed to be finite and stable.
%     Score, IndexBest, LambdaBest   With 'Criterion': its values, and its choice. Scoring names it.
%     ClassNames        The sorted labels of y.
%     SelectedGroups    groups x L, logical. GroupNames has the sorted labels of 'Groups'.
%     Loss, Penalty, Alpha, Standardize, PredictorNames
%     HasTasks, HasOffset, ImputedMeans, Baseline   For slep_predict.
%
% Example:
%     A = randn(100, 30);
%     y = A(:, 1:3) * [2; -1; 1] + randn(100, 1);
%     fit = slep_path(A, y, 'Penalty', 'group', 'Groups', ceil((1:30) / 3));
%     disp(find(fit.SelectedGroups(:, 80)))
%
% See also slep_cv, slep_predict.

if nargin < 2
    too_few('slep_path', 'A, y');
end
fit = call_typed('slep_path', [{A, y}, varargin]);
end
