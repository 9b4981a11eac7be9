"""The help of each command. Its first line is the summary, and its flags follow it."""

import textwrap

from slep._core.names import SOLVERS

WORKBENCH = """\
Open a window that leads from a data file to chosen features, with no code.

example:
  slep workbench data.csv
"""

RUN = """\
Run one of SLEP's solvers, and save its outputs under SLEP's names.

A .mat file may hold the solver's arguments itself, such as A, y, z and opts; flags override them.
A VALUE is a number, a word, or a matrix as in MATLAB, such as "0:10:50" or "[1 4; 3 6; 1 1]".

examples:
  slep run LeastR data.csv --response y --z 0.1 --opt rFlag=1 --out result.mat
  slep run glLogisticR data.mat --z 0.2 --opt rFlag=1 ind=0:10:50 --report report.html
  slep run LeastR --help

solvers:
""" + textwrap.indent(textwrap.fill(" ".join(SOLVERS), 96), "  ")

RUN_PATH = """\
Run one of SLEP's solvers at many values of z, with pathwise.

example:
  slep run-path glLeastR data.mat --opt ind=0:10:50 --plot path.png
"""

RUN_CV = """\
Cross-validate one of SLEP's solvers, with kFoldCV or leave1OutCV.

The score is the accuracy of a logistic solver, and otherwise the root mean square error. With
--out, a .csv file gets the fit on all samples at the best z. A .mat file gets that fit as x and c,
with the scores and the path.

examples:
  slep run-cv LogisticR data.mat --opt nFlag=1 --save model.json
  slep run-cv LeastR data.csv --z 0.5 0.2 0.1 --opt rFlag=1 --leave-one-out
"""

RUN_STABILITY = """\
Choose features by stabilitySelection, with one of SLEP's solvers.

example:
  slep run-stability LogisticR data.mat --runs 200 --out stable.csv
"""

BOLASSO = """\
Fit least squares to the features that all bootstrap samples select.

example:
  slep bolasso LeastR data.mat --z 0.05 --opt rFlag=1 --out x.csv
"""

FIT = """\
Fit a model at one value of lambda.

example:
  slep fit data.csv --response y --ratio 0.2 --save model.json
"""

PATH = """\
Fit a model at many values of lambda, and with --choose pick one by BIC.

The summary lists the features in the order in which they enter. With --out, a .csv file gets one
row per lambda and one column per feature that enters. A .mat file gets X, C and lambdas. With
--choose, the summary and a .csv file show the chosen model instead.

examples:
  slep path data.csv --response y --plot path.png
  slep path data.mat --penalty group --groups 10 --out path.mat
  slep path data.csv --penalty adaptive --choose ebic --save model.json
  slep path scans.mat --penalty fused --mask brain.mat
"""

CV = """\
Choose lambda by cross-validation, and fit the model at that lambda.

With --out, a .csv file gets the model's coefficients. A .mat file gets them as x and c, with the
scores and the path.

examples:
  slep cv data.csv --response diagnosis --report cv.html
  slep cv trial.csv --response bmi --unpenalized age sex --on-missing impute --save model.json
  slep cv lung.csv --response time status --loss cox --strata sex --report cox.html
  slep cv ships.csv --response incidents --loss poisson --exposure months
  slep cv genes.csv --response relapse --penalty latent-group --groups pathways.gmt
  slep cv data.xlsx --response y --penalty group --groups groups.csv --rule one-se --out x.csv
"""

PREDICT = """\
Predict the samples of a file with a saved model.

slep cv --save makes a model. Columns are found by name, in any order. With --out, a .csv file gets
the IDs, the predictions, and the probability of each class. A Poisson model predicts counts, and a
Cox model predicts risk scores. If DATA has the true response, the predictions are scored.

slep associate --save makes a polygenic score, for which DATA is PLINK files. Their markers are
matched by name and allele.

examples:
  slep predict model.json new.csv --out predictions.csv
  slep predict cox.json patients.csv --times 365 730
  slep predict score.json cohort.bed --out scores.csv
"""

STABILITY = """\
Find the features that are selected again and again on random halves of the samples.

This is stability selection. With --out, a .csv file gets every feature's scores, the best first.
A .mat file also gets the frequencies at each lambda.

examples:
  slep stability data.csv --response y --false-positives 1 --out stable.csv
  slep stability data.mat --runs 500 --threshold 0.8 --plot stability.png
"""

ASSOCIATE = """\
Find the markers of PLINK files that act on the traits in a table.

The table has one row per sample: its ID (or FID and IID, as for PLINK), and traits, where an empty
cell, NA or -9 is missing. It may be a .psam or .fam file. Sex and parents are not taken as
traits. A trait with two values, which may be text, is a case-control status.

Lambda is lowered to a threshold that permuted traits pass in only 5% of studies, so pure noise
seldom gives a marker. With --out, a .csv or .mat file gets every marker that passed the filters,
the best first, with its p-values.

examples:
  slep associate mice traits.csv --traits weight length --out markers.csv --plot genome.png
  slep associate mice.bed traits.txt --model stm --covariates sex age --report mice.html
  slep associate chr*.bed traits.csv --model lasso --min-hwe 1e-6 --max-sample-missing 0.05
  slep associate mice traits.csv --save score.json --weights weights.txt

models:
  lasso      each trait by itself
  multitask  the traits share their markers
  stm        the traits share their markers, and linked markers are selected together
  graph      correlated traits have similar effects
  two-graph  correlated traits have similar effects, and so do linked markers
  tree       traits share markers along a tree of their correlations
  lmm-lasso  lasso, corrected for relatedness and population structure
  tgslmm     tree, corrected for relatedness and population structure
"""

INFO = """\
List what a data file holds.

For a table: each column, with its range or levels and its missing values, or its first error.
For other files: each variable.

example:
  slep info data.mat
"""

VERIFY = """\
Check that slep answers the calls of a MATLAB script as your own SLEP did.

slep_record makes the recording, in MATLAB or Octave. Each call gets a verdict:
  same             the outputs agree
  same after ties  they agree once slep settles the ties of the line search as SLEP's rounding did
  different        with the first iteration that differs, the final objectives and a probable cause

The exit status is 0 if no call is different, and otherwise 1.

example:
  slep verify calls.mat
"""

SIMULATE = """\
Simulate data whose true coefficients are known.

With --out, a .mat file gets A, y, truth (the true coefficients) and groups (a label per feature).

example:
  slep simulate --truth group --samples 200 --out random.mat
"""

DEMO = "Fit sparse logistic regression to the breast cancer data that ships with slep."

MATLAB = "Print the lines that set up MATLAB, and which of its releases accept this Python."

OCTAVE = "Print the statement that sets up Octave, building its gateway to Python if needed."
