"""The .m files, run in Octave through the gateway."""

import re
import shutil
import sys

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from recorded import FOLDER, all_cases

import slep
from slep.bridge import reply
from slep.bridge.folders import MATLAB_COMPAT, addpath, quoted

DATA = "A = randn(12, 7); y = randn(12, 1); v = randn(5, 1);"
FLSA = "flsa(v, zeros(4, 1), 0.1, 0.2, 5, 100, 1e-10, 1, 6)"


def test_every_recorded_case_passes_with_exact_shapes(octave):
    report = octave("slep_selftest")
    count = len(all_cases())
    assert f"{count} of {count} cases passed" in report
    assert f"slep {slep.__version__}, NumPy {np.__version__}" in report
    assert re.findall(r"(\w+) +passed  ", report) == [
        "kFoldCV",
        "orderTree",
        "eppMatrix",
        "mcLeastR",
        "slep_path",
    ]


def test_the_report_names_only_the_functions_that_ran(octave):
    report = octave("slep_replay('*_seq')")
    assert re.findall(r"^(\w+) +5 of +5 ", report, re.MULTILINE) == ["LeastR", "LogisticR"]


def test_the_self_test_fails_with_a_selection_routine_that_is_wrong(octave, tmp_path):
    copy = shutil.copytree(MATLAB_COMPAT, tmp_path / "copy")
    (copy / "kFoldCV.m").write_text("function e = kFoldCV(varargin), e = [0 0 0]; end")
    report = octave(f"{addpath(copy)} assert(~slep_selftest('eplb', {quoted(FOLDER)}))")
    assert "FAILED kFoldCV, a selection routine" in report


def test_the_replay_catches_another_toolbox_that_is_wrong(octave, tmp_path):
    fakes = {
        "ep1R": "function [x, t] = ep1R(u, v, n), x = u(:); t = v(:); end",
        "altra": "function x = altra(v, n, ind, nodes), x = zeros(1, n); end",
        "eplb": "function [x, a, b] = eplb(v, n, z, guess), x = nan(n, 1); a = 0; b = 0; end",
    }
    for name, text in fakes.items():
        (tmp_path / f"{name}.m").write_text(text)
    report = octave("slep_replay ep1R; slep_replay altra; slep_replay eplb", addpath(MATLAB_COMPAT))
    assert re.search(r"FAILED ep1R.*output 1 is off by \d", report)
    assert re.search(r"FAILED altra.*output 1 has size \[1 \d+\], not \[\d+ 1\]", report)
    assert re.search(r"FAILED eplb.*off by NaN", report)
    assert "not rejected" not in report


def test_a_recording_gets_its_verdicts(octave):
    ties = next(FOLDER.parent.glob("tests/**/ties.mat"))
    report = octave(f"""
        assert(isempty(slep_replay({quoted(ties)})));
        load({quoted(ties)}); cases{{2}}.out{{1}} *= 1.001; mkdir inner; cd inner;
        save -v7 'größe %s.mat' data cases; failures = slep_replay('größe %s.mat');
        assert(numel(failures), 1); assert(any(strfind(failures{{1}}, cases{{2}}.name)));
        cd ..;
        assert_fails(@() slep_replay('absent.mat'), 'slep:FileNotFoundError', 'absent.mat');""")
    assert "16 calls: 4 same, 12 same after ties, 0 different" in report


def test_an_old_copy_of_slep_is_reported(octave, tmp_path):
    (tmp_path / "LeastR.m").write_text("function x = LeastR(A), x = 0; end")
    report = octave("""
        assert_fails(@() slep_selftest('eplb'), 'slep:selftest', '1 names are shadowed');
        mexC; [~, identifier] = lastwarn(); assert(identifier, 'slep:shadowed');""")
    assert f"LeastR is shadowed by {tmp_path / 'LeastR.m'}" in report


def test_every_type_of_array_gives_the_answer_of_its_doubles(octave):
    octave("""
        A = round(3 * randn(12, 7)); y = round(3 * randn(12, 1)); x = LeastR(A, y, 1);
        assert(LeastR(int8(A), int32(y'), uint8(1)), x);
        assert(LeastR(single(A), single(y), 1), single(x));
        assert(LeastR(sparse(A), sparse(y), sparse(1)), x, 1e-12);
        assert(LeastR(A > 0, y > 0, true), LeastR(double(A > 0), double(y > 0), 1));
        assert(LeastR(sparse(A > 0), y, 1), LeastR(double(A > 0), y, 1), 1e-12);
        assert(LeastR(sparse(A(1, :)), 5, 1), LeastR(A(1, :), 5, 1), 1e-12);
        assert(LeastR(sparse(12, 7), y, 1), zeros(7, 1));
        assert(LeastR(eye(12), 1:12, 1), LeastR(full(eye(12)), (1:12)', 1));
        assert(size(LeastR(zeros(12, 0), y, 1)), [0 1]);
        [~, funVal] = LeastR(single(A), y, 1); assert(class(funVal), 'double');
        assert(class(tesla(single(A), sign(y + 0.5), 0.1, 0.1, struct('ind', [0 12])).x), 'single');
        projected = eplb(y, 12, 2, 0);
        for given = {y', single(y), int16(y), sparse(y)}
            assert(eplb(given{1}, 12, 2, 0), projected);
        end""")


def test_octave_gets_the_very_numbers_that_python_gets(octave, tmp_path, rng):
    A, y = np.asfortranarray(rng.standard_normal((40, 90))), rng.standard_normal((40, 1))
    scipy.io.savemat(tmp_path / "in.mat", {"A": A, "y": y})
    octave("""
        load in.mat; opts = []; opts.rFlag = true; opts.tFlag = 5; opts.maxIter = 30;
        [x, ~, ValueL] = LeastR(A, y, 0.1, opts); save -v6 out.mat x ValueL""")
    got = scipy.io.loadmat(tmp_path / "out.mat")
    expected = slep.LeastR(A, y, 0.1, rFlag=1, tFlag=5, maxIter=30)
    np.testing.assert_allclose(got["x"], expected.x, rtol=1e-12)
    np.testing.assert_allclose(got["ValueL"], expected.ValueL[None], rtol=1e-12)


def test_sparse_outputs_arrive_sparse(octave, tmp_path):
    shutil.copy(MATLAB_COMPAT / "private" / "unpack_values.m", tmp_path)
    outputs = [scipy.sparse.csr_array([[0, 5.0, 0], [7, 0, 0]]), scipy.sparse.csc_array((4, 0))]
    octave(f"""
        outputs = unpack_values({reply.answer(outputs, []).tolist()}){{3}};
        assert(outputs, {{sparse([0 5 0; 7 0 0]), sparse(4, 0)}});
        assert(all(cellfun(@issparse, outputs)));""")


def test_foreign_options_are_ignored_and_sll_opts_returns_them_untouched(octave):
    octave(f"""{DATA}
        opts = struct('handle', @sin, 'cell', {{{{1, {{'a'}}}}}}, ...
            'nested', struct('a', {{1, 2}}), ...
            'name', 'größe', 'lines', ['ab'; 'cd'], 'z', 1i, 'n', int8(3), 'S', speye(3), ...
            'four', ones(2, 2, 2, 2), 'map', containers.Map('a', 1), 'tFlag', 9, 'maxIter', []);
        assert(LeastR(A, y, 1, opts), LeastR(A, y, 1, struct('tFlag', 5)));
        assert(LeastR(A, y, 1, struct()), LeastR(A, y, 1, struct([])));
        cleaned = sll_opts(opts);
        assert([cleaned.tFlag, cleaned.maxIter], [5, 10000]);
        for name = {{'cell', 'nested', 'name', 'lines', 'z', 'n', 'S', 'four'}}
            assert(cleaned.(name{{1}}), opts.(name{{1}}));
        end
        assert(cleaned.handle(0), 0);""")


def test_errors_and_warnings_carry_an_identifier_and_the_python_message(octave):
    octave(f"""{DATA}
        assert_fails(@() LeastR(A, y(2:end), 1), 'slep:ValueError', 'y has 11 entries');
        assert_fails(@() LeastR(A * 1i, y, 1), 'slep:ValueError', 'complex');
        assert_fails(@() eplb(v * 1i, 5, 1, 0), 'slep:ValueError', 'complex');
        assert_fails(@() eplb(v, 6, 1, 0), 'slep:ValueError', 'v has 5 entries');
        assert_fails(@() LeastR(A, y, 1, struct('tol', @sin)), 'slep:ValueError', '_handle');
        assert_fails(@() LeastR(A, y, 1, struct('tol', {{1, 2}})), 'slep:ValueError', 'one struct');
        assert_fails(@() orderTree('größe %s.txt', v, 1, 5), 'slep:FileNotFoundError', 'größe %s');
        assert_fails(@() flsa(v, v, 1, 1, 5, 1, 1, 1), 'slep:TypeError', 'too few arguments');
        assert_fails(@() LeastR(A, y, 1, [], 5), 'Octave:invalid-fun-call', 'too many inputs');
        for again = 1:2
            lastwarn(''); LeastR(A, y, 1, struct('maxiter', 5));
            [message, identifier] = lastwarn();
            assert(identifier, 'slep:UserWarning'); assert(any(strfind(message, 'maxIter')));
        end""")


def test_invCov_returns_its_results_and_changes_no_argument(octave):
    octave("""
        S = [2 1; 1 2]; blank = zeros(2);
        [Theta, W] = invCov(blank, blank, S, 0.1, 6, 2, 100, 1e-6, 1e-4, 100, 1e-8);
        assert(Theta * W, eye(2), 1e-10); assert(blank, zeros(2));
        invCov(blank, blank, S, 0.1, 6, 2, 100, 1e-6, 1e-4, 100, 1e-8);
        [~, identifier] = lastwarn(); assert(identifier, 'slep:invCov');""")


def test_partialDCT_acts_as_its_matrix(octave):
    octave(f"""
        load({quoted(FOLDER / "partialDCT.mat")}, 'data');
        A = partialDCT(data.n, data.m, data.J); D = data.D;
        assert(size(A), size(D)); assert(size(A', 1), data.n);
        assert(A * data.x, data.Dx, 1e-12); assert(A' * data.y, data.Dty, 1e-12);
        assert(data.y' * A, data.Dty', 1e-12); assert(A'' * eye(data.n), D, 1e-12);
        assert(LeastR(A, data.y, 0.1), LeastR(D, data.y, 0.1), 1e-9);
        assert_fails(@() A * data.y, 'slep:ValueError', 'cannot multiply');
        assert_fails(@() partialDCT(4, 2, [1 1]), 'slep:ValueError', 'J');""")


def test_a_solver_reads_its_data_from_files(octave):
    octave(f"""
        load({quoted(FOLDER / "LeastR_seq.mat")}, 'data');
        for k = 1:numel(data.files)
            file = fopen(sprintf('größe_%d.txt', k), 'w');
            fputs(file, data.files{{k}}); fclose(file);
        end
        opts = struct('fileName', 'größe', 'fileNum', k, 'm', rows(data.A), 'n', columns(data.A));
        assert(LeastR_seq(0.1, opts), LeastR(data.A, data.y, 0.1), 1e-9);""")


def test_the_gateway_refuses_what_only_the_packed_form_describes(octave):
    octave("""
        for value = {1i, sparse(1i), '', ['a'; 'b'], {1; 2}, struct('a', {1, 2}), @sin, ...
                ones(2, 2, 2), partialDCT(2, 1, 1)}
            assert_fails(@() py.slep.matlab_call(2, value{1}), 'slep:gateway', 'cannot be passed');
        end""")


def test_every_type_of_array_goes_directly_and_gives_the_packed_answer(octave, tmp_path):
    shutil.copytree(MATLAB_COMPAT / "private", tmp_path, dirs_exist_ok=True)
    octave("""
        A = round(abs(3 * randn(12, 7))); A(:, [1 4 7]) = 0; y = randn(1, 12);
        roomy = spalloc(12, 7, 500); roomy(3, 2) = 5;
        opts = struct('rFlag', true, 'maxIter', int8(9), 'init', 1, 'x0', 1:7, 'nu', [], 'a', 'b');
        opts.mu = {}; opts.names = {'a'; 1i}; opts.handle = @sin; opts.nested.a = 1;
        for given = {A, sparse(A), sparse(A > 1), roomy, sparse(12, 7), A > 1, eye(12, 7), ...
                int8(-A), int16(-A), int32(-A), int64(-A), uint8(50 * A), uint16(1e4 * A), ...
                uint32(1e9 * A), uint64(1e19 * A), single(A)}
            r = py.slep.matlab_call(2, 'direct', 'LeastR', 1, 0, given{1}, y, 0.1, opts);
            assert(r(1) >= 0);
            x = call_packed('LeastR', 1, given{1}, y, 0.1, opts);
            assert(LeastR(given{1}, y, 0.1, opts), x);
        end
        % As columns, these rows would pose another problem.
        assert(size(mcLeastR([1 2 3], [4 5 6], 0.1)), [3 3]);""")


def test_every_recorded_case_passes_in_the_packed_form_too(octave, octave_setup, tmp_path):
    copy = shutil.copytree(MATLAB_COMPAT, tmp_path / "packed")
    for path in copy.glob("*.m"):
        text = re.sub(
            r"transport\(\{'direct', (\S+ nargout), [^,]+(.*)\}\)",
            r"call_packed(\1\2)",
            path.read_text("utf-8"),
        )
        assert "transport({" not in text
        path.write_text(text, "utf-8")
    report = octave(f"slep_replay('*', {quoted(FOLDER)})", octave_setup + addpath(copy))
    assert f"{len(all_cases())} of {len(all_cases())} cases passed" in report
    assert str(MATLAB_COMPAT) not in report


def test_the_bridge_survives_clear_all_cd_and_genpath(octave):
    octave(f"""
        addpath(genpath({quoted(MATLAB_COMPAT)}));
        assert(eplb([3 0], 2, 1, 0), [1; 0]);
        clear all; clear functions; cd ..;
        assert(eplb([3 0], 2, 1, 0), [1; 0]);
        assert([nargin('flsa'), nargout('flsa')], [9 3]);
        assert(any(strfind(evalc('help LeastR'), 'LeastR(A, y, z, opts)')));""")


def test_a_relative_file_name_follows_cd(octave):
    octave("""
        eplb(1, 1, 1, 0); mkdir inner; cd inner;
        file = fopen('tree.txt', 'w'); fprintf(file, '1 1 2\\n'); fclose(file);
        assert(orderTree('tree.txt', [1; 3], 1, 2), [2; 2]);""")


@pytest.mark.skipif(sys.platform != "linux", reason="memory() reads /proc")
def test_memory_does_not_grow_over_100000_calls(octave):
    grown = octave(f"""{DATA}
        opts = struct('maxIter', 2, 'maxiter', 1); warning off;
        for lap = 1:2
            before = memory().ram_used_octave;
            for k = 1:[50, 1000](lap)
                for j = 1:97, [x, z, infor] = {FLSA}; end
                x = LeastR(sparse(A), y, 1, opts);
                try, LeastR(A, v, 1); end
                x = eplb(single(v), 5, 1, 0);
            end
        end
        disp(memory().ram_used_octave - before)""")
    assert float(grown) < 500_000  # 5 bytes a call


def test_ctrl_c_ends_a_call_that_would_take_many_minutes(octave):
    report = octave("""
        A = randn(1500); y = sign(randn(1500, 1)); LogisticR(A, y, 1); done = false;
        system(sprintf('sleep 0.5; kill -INT %d', getpid()), false, 'async');
        unwind_protect
            opts = struct('fName', 'LogisticR', 'tFlag', 5, 'maxIter', Inf);
            try, pathSolutionLogistic(A, y, zeros(1, 1000), opts); end
            done = true;
        unwind_protect_cleanup
            printf('%d %d', done, eplb(3, 1, 1, 0)); exit(0);
        end_unwind_protect""")
    assert report == "0 1"


def test_without_the_gateway_the_error_says_what_to_run(octave):
    octave(
        "assert_fails(@() eplb(1, 1, 1, 0), 'slep:setup', 'python -m slep octave')",
        addpath(MATLAB_COMPAT),
    )


@pytest.mark.parametrize(
    ("version", "pyrun", "words"),
    [
        ("", "", "MATLAB has no Python"),
        ("3.9", "", "3.10 or later, but /opt/python is 3.9"),
        ("3.11", "error('No module named slep');", "cannot import slep: No module named slep"),
        ("3.11", "", "at most 2 GB"),
    ],
)
def test_a_wrong_python_in_matlab_is_diagnosed(octave, tmp_path, version, pyrun, words):
    (tmp_path / "pyrun.m").write_text(f"function pyrun(code)\n{pyrun}\nend")
    (tmp_path / "pyenv.m").write_text(f"""function e = pyenv()
        e = struct('Version', '{version}', 'Executable', '/opt/python', ...
            'ExecutionMode', 'OutOfProcess');
        end""")
    octave(
        f"""assert_fails(@() mexC(), 'slep:setup', '{words}');
        assert_fails(@() mexC(), 'slep:setup', 'python -m slep matlab');""",
        addpath(MATLAB_COMPAT),
    )


def test_a_kernel_reads_a_table_of_any_shape_in_column_order(octave):
    octave("""
        v = 3 * randn(6, 1);
        ind = [1 2 0.5; 3 5 0.7; 1 5 0.3; 1 6 0.2]';
        G = [0 1 2 3 4 5 0];
        for shape = {[12 1], [1 12], [4 3], [2 6], [2 3 2]}
            other = reshape(ind, shape{1});
            assert(altra(v, 6, other, 4), altra(v, 6, ind, 4));
            assert(findLambdaMax_mt([v'; -v'], 2, 6, other, 4), findLambdaMax(v, 6, ind, 4), 1e-10);
            assert(overlapping(v, 6, 3, 0.1, 1, other, G, [], 9, 2, 0), ...
                   overlapping(v, 6, 3, 0.1, 1, ind, G, [], 9, 2, 0));
        end
        assert_fails(@() altra(v, 6, ind', 4), 'slep:ValueError', 'column order');""")
