"""slep_path, slep_cv and slep_predict name a fault in MATLAB's terms, and count from 1."""

import re

import pytest

from slep.bridge.folders import quoted

DATA = """
    A = randn(30, 6); y = A(:, 1) + randn(30, 1); Y = [y, A(:, 2), y]; t = ceil(3 * abs(y));
    gappy = A; gappy(3, [1, 5]) = NaN; two = {A, A}; words = repmat({'a', 'b', 'column 3'}, 1, 10);
    fit = slep_path(A, y); cox = slep_path(A, t, 'cox', 'Strata', words);
    group = {'Penalty', 'group', 'Groups'}; graph = {'Penalty', 'graph', 'Graph'};
"""
FAULTS = {
    "slep_path(A, y, 'Lamda', 1)": "no option 'Lamda'; did you mean 'Lambda'?",
    "slep_path(A, y, 'Lambda')": "'Lambda' has no value",
    "slep_path(A, y, 0.1)": "was given 0.1 where it needs a name",
    "slep_path(A, y, 'poison')": "'Loss' is 'poison'; it must be one of 'squares'",
    "slep_path(A, y, 'CV', 5)": "use slep_cv",
    "slep_path(A', y)": "y is 30 x 1, but A has 6 rows",
    "slep_path(A * 1i, y)": "A is complex",
    "slep_path(@sin, y)": "A is a function_handle",
    "slep_path(gappy, y)": "in the column 1, 5, which the model uses; fill in those entries, or "
    "give 'Missing', 'drop' or 'impute'",
    "slep_path({A, gappy}, {y, y})": "A{2} holds NaN",
    "slep_path({A, A(:, 1:3)}, {y, y})": "A{2} has 3 columns but A{1} has 6",
    "slep_path(two, y)": "y must be a cell of 2",
    "slep_path(two, {y, y}, 'Weights', {t, 0 * t})": "Weights{2} leaves no sample",
    "slep_path(A, y, 'Weights', Y .^ 2)": "'Weights' is 30 x 3; it must be a row or a column",
    "slep_path(A, words)": "unless 'Loss' is 'logistic' or 'multinomial'",
    "slep_path(A, words, 'logistic')": "'column 3'] but the logistic loss needs two; for more "
    "classes give 'Loss', 'multinomial'",
    "slep_path(A, [t, 0 * t], 'poisson')": "in task or column 2",
    "slep_path(A, t, 'cox', 'Censoring', t + 1)": "1 where a time is censored",
    "slep_path(A, [t, t + 1], 'cox', 'Censoring', y > 0)": "Intervals are not supported",
    "slep_path(A, t, 'cox', 'Strata', gappy(:, 1))": "'Strata' has no label at 3",
    "slep_path(A, t, 'Censoring', y > 0)": "no effect with 'Loss', 'squares'; it goes with 'cox'",
    "slep_path(A, y, 'Lambda', -1)": "'Lambda' holds -1",
    "slep_path(A, y, 'LambdaRatio', 0)": "'LambdaRatio' is 0",
    "slep_path(A, y, 'Lambda', 1, 'NumLambda', 3)": "'NumLambda' has no effect",
    "slep_path(A, y, 'Alpha', 0)": "'Alpha' is 0",
    "slep_path(A, y, 'Standardize', 2)": "true or false",
    "slep_path(A, y, 'Unpenalized', 0)": "index 0, but the columns of A are counted from 1 to 6",
    "slep_path(A, y, 'Unpenalized', 'g', 'PredictorNames', num2cell('a':'f'))": "holds 'g'",
    "slep_path(A, y, 'PredictorNames', [num2cell('a':'e'), char(31)])": "char(31)",
    "slep_path(A, y, 'Groups', 1:6)": "'Groups' has no effect with 'Penalty', 'lasso'",
    "slep_path(A, y, 'Penalty', 'group')": "needs 'Groups'",
    "slep_path(A, y, group{:}, 1:5)": "'Groups' is 1 x 5, but there are 6 columns",
    "slep_path(A, y, group{:}, {1:3, 4:7})": "Groups{2} holds the index 7",
    "slep_path(A, y, group{:}, {1:3, 3:6})": "'Groups' holds the index 3 more than once",
    "slep_path(A, y, group{:}, {1:4})": "the feature 5, 6 is in no group",
    "slep_path(randn(30, 50), y, group{:}, {1:3})": "4, 5, 6, 7, 8 and 42 more",
    "slep_path(A, y, 'Penalty', 'tree', 'Groups', {1:4, 3:6})": "Groups{2} repeats an index",
    "slep_path(A, Y, 'Penalty', 'response-tree', 'ResponseGroups', {1:2})": "the response 3 is",
    "slep_path(A, y, graph{:}, [0, 1])": "'Graph' holds the index 0",
    "slep_path(A, y, graph{:}, [2, 2])": "'Graph' joins 2 to itself",
    "slep_path(A, y, graph{:}, sparse([1, 2], [2, 1], [1, 3], 6, 6))": "Graph(2, 1) is 3",
    "slep_path(A, y, graph{:}, [1, 2], 'Unpenalized', 2)": "an edge at column 2",
    "slep_path(A, y, 'Penalty', 'graph', 'Mask', true(2))": "'Mask' has 4 true entries",
    "slep_path(A, Y, 'Penalty', 'trace + lasso')": "'trace' + 'lasso' has no exact",
    "slep_path(A, y, 'Penalty', 'scad', 'Gamma', 2)": "'Gamma' is 2; for 'scad' it must be above 2",
    "slep_path(A, y, 'Penalty', 'mcp', 'Alpha', 0.5)": "give 'Ridge'",
    "slep_path(A, y, 'Criterion', 'bic', 'Alpha', 0.5)": "not known under a ridge",
    "slep_cv(A, y, 'CV', 31)": "'CV' is 31 but there are 30 rows",
    "slep_cv(A, y, 'CV', ones(30, 1))": "all samples in one fold",
    "slep_cv(A, y, 'CV', mod(1:30, 2), 'Subjects', words)": "one of the 'Subjects' on both sides",
    "slep_cv(A, y, 'Scoring', 'auc')": "it must be one of 'mse'",
    "slep_predict(A, fit)": "the struct that slep_path or slep_cv returned",
    "slep_predict(fit, A(:, 1:3))": "A is 30 x 3, but the fit has 6 predictors",
    "slep_predict(fit, A, 'Index', 0)": "the fits are counted from 1 to 100",
    "slep_predict(fit, A, 'Index', '1se')": "needs a fit from slep_cv",
    "slep_predict(fit, A, 'Lambda', 99)": "the nearest is fit.Lambda(100)",
    "slep_predict(fit, A, 'Type', 'label')": "for the squares loss, 'Type' is 'label'",
    "slep_predict(rmfield(fit, 'B'), A)": "no field B",
    "slep_predict(setfield(fit, 'B', fit.B(:, 1:3)), A)": "it must be predictors x 100",
    "slep_predict(slep_path(A, y, 'Offset', t), A)": "give the 'Offset' of the new samples",
    "slep_predict(cox, A, 'Type', 'survival')": "give 'Strata'",
    "slep_predict(cox, A, 'Type', 'survival', 'Strata', 'c')": "'Strata' holds 'c'",
}


def test_each_fault_is_named(octave):
    checks = (
        f"assert_fails(@() {call}, 'slep:ValueError', {quoted(words)});"
        for call, words in FAULTS.items()
    )
    octave("\n".join([DATA, *checks]))


@pytest.mark.parametrize("function", ["slep_path", "slep_cv"])
def test_a_fit_that_stops_early_gives_a_warning_on_the_scale_of_lambda(function, octave):
    said = octave(f"""{DATA}
        fit = {function}(A, y, 'huber', 'Lambda', 0.0123, 'MaxIter', 1, 'RelTol', 1e-12);
        [message, identifier] = lastwarn();
        assert(identifier, 'slep:ConvergenceWarning');
        assert(fit.Converged, false);
        fprintf('%s %.3g', message, fit.Gap);""")
    found = re.search(r"'RelTol'=1e-12: at Lambda=0.0123 the duality gap is (\S+), .* (\S+)$", said)
    assert float(found[1]) == pytest.approx(float(found[2]), rel=0.01)
