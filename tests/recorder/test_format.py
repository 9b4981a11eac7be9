"""How values are stored, with matlab_compat or the stand-in for SLEP."""

import numpy as np
import scipy.io
import scipy.sparse

from slep.bridge.folders import MATLAB_COMPAT, quoted
from slep.testing import assert_verified, read_cases


def assert_all_verified(file):
    for case in read_cases(file):
        assert_verified(case)


def test_an_array_is_stored_once_wherever_it_stands(record):
    done = record("""
        N = A; N(3) = NaN; B = A; B(7, 7) = B(7, 7) + eps; M = N; M(4) = 0;
        LeastR(A, y, 1, struct('again', A + 0, 'cell', {{y, {A}}}));
        eplb(y, 30, 1, 0);
        nnLeastR({N, N + 0, M, B, A', flipud(A), single(A), sparse(A), sparse(A), A > 0}, y, 1);
        """)
    solver, kernel, others = (case["args"] for case in done.cases)
    A, y, _, opts = solver
    assert opts == {"again": A, "cell": [y, [A]]}
    assert kernel[0] == y
    assert others[0] == [f"@array{k}" for k in (3, 3, 4, 5, 6, 7, 8, 9, 9, 10)]
    assert len(done.data) == 10
    np.testing.assert_array_equal(done.data["array9"].toarray(), done.data["array1"])


def test_awkward_values_are_stored_so_that_scipy_reads_them(record):
    done = record("""
        opts = struct('at', '@A', 'file', 'file:x', 'text', 'text:y', 'word', 'é日本', ...
            'none', '', 'handle', @sin, 'map', containers.Map(), 'lines', ['ab'; 'cd'], ...
            'blank', struct(), 'many', struct('f', {@sin, 2}), 'cell', {{'@B', @cos}}, ...
            'range', 1:40, 'eye', eye(5), 'mask', sparse(A > 0), 'cube', int8(ones(3, 3, 3)), ...
            'flag', true);
        sll_opts(opts);
        """)
    assert scipy.io.loadmat(done.file, mat_dtype=True)["cases"].shape == (1, 1)
    [case] = done.cases
    [opts] = case["args"]
    handle = "<function_handle of size [1 1]>"
    expected = {"at": "text:@A", "file": "text:file:x", "text": "text:text:y", "word": "é日本"}
    expected |= {"none": "", "handle": handle, "cell": ["text:@B", handle]}
    expected |= {"lines": "<char of size [2 2]>", "many": "<struct of size [1 2]>"}
    assert {name: opts[name] for name in expected} == expected
    [read] = read_cases(done.file)[0].args
    assert (read["at"], read["file"], read["text"], read["blank"]) == ("@A", "file:x", "text:y", {})
    assert opts["map"].startswith("<containers.Map")
    assert done.data[opts["range"][1:]].tolist() == [list(range(1, 41))]
    assert done.data[opts["cube"][1:]].shape == (3, 3, 3)
    mask = done.data[opts["mask"][1:]]
    assert scipy.sparse.issparse(mask)
    np.testing.assert_array_equal(mask.toarray(), np.sin(np.arange(1, 601)).reshape(20, 30).T > 0)
    assert list(case["out"][0]) == ["range", "eye", "mask", "cube", "flag", "maxIter"]


def test_tree_files_operators_and_data_files(record, octave_setup, tmp_path, monkeypatch):
    (tmp_path / "tree.txt").write_bytes(b"1 2 2 3\r\n")
    (tmp_path / "part_1.txt").write_text("1 1:2\n-1 2:1\n")
    done = record(
        """
        orderTree('tree.txt', [1; 2; 3], 1, 3);
        orderLeast(A(:, 1:3), y, 1, struct('treeFlag', 4, 'FileName', 'tree.txt', 'rootNum', 1));
        orderLeast(A(:, 1:3), y, 1, struct('treeFlag', 1, 'FileName', 'unread.txt'));
        LeastR(partialDCT(40, 30, 5:34), y, 0.1);
        LeastR_seq(0.1, struct('fileName', 'part', 'fileNum', 1, 'm', 2, 'n', 2));
        """,
        before=octave_setup,
    )
    kernel, read, unread, transform, files = (case["args"] for case in done.cases)
    assert kernel[0] == read[3]["FileName"] == "file:1 2 2 3\r\n"
    assert unread[3]["FileName"] == "unread.txt"
    fields = {name: value.tolist() for name, value in transform[0].pop("partialDCT").items()}
    assert fields == {"n": [[40]], "m": [[30]], "J": [list(range(5, 35))], "adjoint": [[0]]}
    assert not transform[0]
    assert files[1]["fileName"] == "part"
    assert done.cases[4]["tol"].size == 0
    assert "warning" not in done.warned
    (tmp_path / "tree.txt").unlink()
    monkeypatch.chdir(tmp_path)
    assert_all_verified(done.file)


def test_a_general_q_has_the_wider_tolerance_of_the_reference_data(record, octave_setup):
    done = record(
        """
        for q = [1, 2, Inf, 3]
            glLeastR(A, y, 0.1, struct('ind', [0, 5, 20], 'q', q));
        end
        LeastR(A, y, 0.1, struct('q', 3));
        epp(y, 30, 0.1, 1.5, 0);
        """,
        before=octave_setup,
    )
    assert [case["tol"][0, 0] for case in done.cases] == [1e-9, 1e-9, 1e-9, 2e-6, 1e-9, 2e-6]
    assert np.isnan(done.cases[-1]["tol"][0, 2])


def test_a_recording_of_every_function_replays(record, octave, octave_setup):
    """The script is the replay of the first recorded case of each function."""
    reference = quoted(MATLAB_COMPAT.parent / "reference_data")
    done = record(
        f"""
        mkdir('first');
        for file = glob([{reference}, '/*.mat'])'
            load(file{{1}}); [~, name] = fileparts(file{{1}});
            cases = cases(find(cellfun(@(c) strcmp(c.kind, 'match'), cases), 1));
            if ~isempty(cases) && ~strcmp(name, 'invCov')
                save(['first/', name, '.mat'], 'data', 'cases');
            end
        end
        assert(isempty(slep_replay('*', 'first')));
        [Theta, W] = invCov(eye(5), eye(5), cov(A(:, 1:5)), 0.1, 1, 5, 100, 1e-6, 1e-6, 10, 1e-4);
        """,
        before=octave_setup,
    )
    assert len(set(done.names)) >= 73
    assert set(done.cases[done.names.index("tesla")]["out"][0]) >= {"x", "c", "funVal"}
    assert "gap" not in done.cases[done.names.index("tesla")]["out"][0]
    assert_all_verified(done.file)
    count = len(done.names)
    assert f"{count} of {count} cases" in octave("assert(isempty(slep_replay('*', pwd)));")
