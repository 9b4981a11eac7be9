"""The selection routines, called from Octave."""

import numpy as np
import pytest
import scipy.io

import slep


def test_octave_gets_pythons_results_in_matlabs_shapes(octave, tmp_path, rng):
    A = rng.standard_normal((30, 7))
    y = A[:, :2] @ [2, -1] + rng.standard_normal(30)
    scipy.io.savemat(tmp_path / "given.mat", {"A": A, "y": y[:, None]})
    octave("""
        load given.mat; z = [0.1 0.6 0.3];
        opts = struct('rFlag', 1, 'random_state', 4, 'score', 'mean');
        folds = kFoldCV(5, A, y, z, [0 0.1], opts, 'LeastR');
        loo = leave1OutCV(sparse(A), y > 0, z, [], opts, 'LogisticR');
        [X, objective, C] = pathwise(A, sign(y), z, opts, 'LogisticR');
        acc = LogisticRTest(A, sign(y), X(:, 1), C(1));
        [reduced, chances, info] = stabilitySelection(10, A, y, z, opts, 'LeastR');
        assert(reduced, A(:, info.selected));
        assert(size(info.frequencies), [7 3]);
        assert(size(stabilitySelection(2, A, y, 1, opts, 'LeastR')), [30 0]);
        [x, funVal, valueL] = bolasso(A, y, 0.2, opts, 'LeastR', 6);
        assert(size(valueL), [1 6]);
        err = LeastRTest(A, y, x);
        save -v6 found.mat folds loo X objective C acc chances x funVal err""")
    z, opts = [0.1, 0.6, 0.3], {"rFlag": 1, "random_state": 4, "score": "mean"}
    path = slep.pathwise(A, y > 0, z, opts, "LogisticR")
    x, funVal, _ = slep.bolasso(A, y, 0.2, opts, "LeastR", 6)
    expected = {
        "folds": slep.kFoldCV(5, A, y, z, [0, 0.1], opts, "LeastR"),
        "loo": slep.leave1OutCV(A, y > 0, z, [], opts, "LogisticR"),
        "X": path.X,
        "objective": [path.funValLambda],
        "C": path.C[None],
        "acc": [[slep.LogisticRTest(A, y > 0, path.X[:, 0], path.C[0])]],
        "chances": slep.stabilitySelection(10, A, y, z, opts, "LeastR").xProbabilities[:, None],
        "x": x[:, None],
        "funVal": [funVal],
        "err": [[slep.LeastRTest(A, y, x)]],
    }
    found = scipy.io.loadmat(tmp_path / "found.mat")
    for name, value in expected.items():
        assert found[name] == pytest.approx(np.array(value), abs=1e-4), name
