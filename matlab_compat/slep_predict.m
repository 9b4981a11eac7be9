function [predictions, times] = slep_predict(fit, A, varargin)
% slep_predict  Predict new samples from the result of slep_path or slep_cv.
%
%     predictions = slep_predict(fit, A)
%     predictions = slep_predict(fit, A, Name, Value)
%     [survival, times] = slep_predict(fit, A, 'Type', 'survival')
%
% A has the columns that were fitted, in the same order. For tasks it is a cell, and so is the result.
%
% Which fit:
%     'Index'    'best' (the default after slep_cv or 'Criterion'), '1se', 'all' (otherwise the
%                default), or indices into fit.Lambda.
%     'Lambda'   Or values from fit.Lambda.
%
% What to give:
%     'Type'
%         'response'     The default, except for classes: the expected y. For 'logistic' it is the
%                        probability of the second class, and for 'cox' the risk score.
%         'linear'       A * B + Intercept + Offset.
%         'label'        The default for classes: the likeliest of fit.ClassNames.
%         'probability'  One column for each of fit.ClassNames.
%         'survival'     For 'cox': the chance of no event up to each time, with one column per time.
%     'Offset'   The offset of the new samples. It is needed if the fit had one.
%     'Times'    For 'survival'. By default the times at which events occurred.
%     'Strata'   For 'survival', if the fit had them: one label, or one per sample.
%
% The result has one row per sample. Several fits run along its last dimension.
%
% Example:
%     A = randn(100, 30);
%     time = -log(rand(100, 1)) .* exp(-A(:, 1));
%     fit = slep_cv(A, min(time, 2), 'cox', 'Censoring', time > 2);
%     disp(slep_predict(fit, A(1:3, :), 'Type', 'survival', 'Times', [0.5, 1], 'Index', '1se'))
%
% See also slep_path, slep_cv.

if nargin < 2
    too_few('slep_predict', 'fit, A');
end
[predictions, times] = call_typed('slep_predict', [{fit, A}, varargin]);
end
