"""Which calls are stored, and what the script sees of them."""

import numpy as np


def test_an_outermost_call_is_stored_with_all_its_outputs(record, tree):
    done = record("x = LeastR(A, y, 0.5); assert(x, A' * y + eye(20, 1));")
    [case] = done.cases
    assert (case["name"], case["kind"], case["note"]) == ("LeastR_1", "match", "")
    assert case["source"] == str(tree / "SLEP" / "solvers" / "LeastR.m")
    A, y = (done.data[reference[1:]] for reference in case["args"][:2])
    np.testing.assert_allclose(case["out"][0], A.T @ y + np.eye(20, 1), atol=1e-12)
    assert [output.tolist() for output in case["out"][1:]] == [[[3, 0.5]], [[1, 2]]]
    assert case["tol"].tolist() == [[1e-9] * 3]
    assert f"1  LeastR{' ' * 17}{case['source']}" in done.printed
    assert "warning" not in done.warned


def test_the_script_sees_what_it_would_have_seen(run, record):
    script = """
        LeastR(A(1:2, 1:2), y(1:2), 1)
        [~, funVal] = LeastR(A, y, 2, [])
        [~, ~, ValueL] = LeastR(A, y, 2)
        [x, ~, steps] = eplb(1, 1, 1, 0)
        eplb(7, 1, 1, 0); ans
        [~, ~, ~, extra] = fusedLeastR(A, y, 1)
        x = nnLeastR(A, y, 5)
        disp(size(LeastR(A, y, 1, struct('no_ValueL', 1, 'inside', @() disp('once')))))
        who, lasterr, lastwarn
        """
    expected = run(f"addpath(SLEP()); {script}").printed
    assert record(script, ", 'limit', 1").printed.startswith(expected)
    done = record(script)
    assert done.printed.startswith(expected)
    assert [len(case["out"]) for case in done.cases] == [3, 3, 3, 3, 3, 3, 1, 2]
    assert [case["tol"].size for case in done.cases] == [3, 3, 3, 3, 3, 3, 1, 2]


def test_generators_warnings_and_ans_are_left_alone(run):
    run("""
        randn('seed', 3); rand('seed', 4); expected = [rand(), randn()];
        randn('seed', 3); rand('seed', 4);
        warning('off', 'my:silenced'); states = warning();
        lastwarn('earlier', 'my:earlier'); 42;
        slep_record('calls.mat')
        addpath(SLEP())
        x = LeastR(A, y, 1);
        slep_record('off')
        assert(ans, 42);
        assert([rand(), randn()], expected);
        assert(nthargout(1:2, @lastwarn), {'earlier', 'my:earlier'});
        assert(warning(), states);
        """)


def test_an_error_reaches_the_script_and_is_no_case(record):
    done = record("""
        try, x = LeastR(A, y, -1); catch failure, end
        assert({failure.identifier, failure.message}, {'stand_in:negative', 'z is 100% wrong'});
        assert(failure.stack(1).name, 'LeastR');
        try, [x, f, L] = LeastR(A, y, 1, struct('no_ValueL', 1)); catch unset, end
        assert(unset.identifier, 'Octave:undefined-function');
        try, pathSolutionLeast(A, y, [1, -1], struct('fName', 'LeastR')); end
        eplb(1, 1, 1, 0);
        pathSolutionLeast(A, y, 1, struct('fName', 'LeastR'));
        """)
    assert done.names == ["eplb", "pathSolutionLeast"]
    assert len(done.cases[1]["inner"]) == 1


def test_mex_files_still_write_into_their_arguments(record):
    done = record("""
        Theta = zeros(5); W = ones(5); Y = zeros(20, 1);
        for k = 1:2
            invCov(Theta, W, A, 1, 1, 5, 1, 1, 1, 1, 1);
            x = overlapping(y, 30, 1, 1, 1, 1, 1, Y, 1, 1, 1);
        end
        assert([Theta(1), W(1), Y(1)], [2, 5, 2]);
        """)

    def corner(reference):
        return done.data[reference[1:]][0, 0]

    invCov, overlapping = done.cases[::2], done.cases[1::2]
    assert [list(map(corner, case["args"][:2])) for case in invCov] == [[0, 1], [1, 3]]
    assert [[out[0, 0] for out in case["out"]] for case in invCov] == [[1, 3], [2, 5]]
    assert [corner(case["args"][7]) for case in overlapping] == [0, 1]
    np.testing.assert_array_equal(overlapping[0]["tol"], [[1e-5, 1e-5, np.nan]])


def test_a_path_holds_its_solver_calls_whatever_the_limit(record):
    done = record(
        """
        for k = 1:2
            LeastR(A, y, 1);
            X = pathSolutionLeast(A, y, [3, 2, 1], struct('fName', 'LeastR'));
        end
        """,
        ", 'limit', 1",
    )
    assert done.names == ["LeastR", "pathSolutionLeast"]
    assert "inner" not in done.cases[0]
    inner = done.cases[1]["inner"]
    assert [(case["fn"], case["args"][2].item(), len(case["out"])) for case in inner] == [
        ("LeastR", z, 3) for z in (3, 2, 1)
    ]
    np.testing.assert_array_equal(done.data[inner[1]["args"][3]["x0"][1:]], inner[0]["out"][0])


def test_the_kernel_calls_of_an_edited_solver_are_stored_up_to_the_limit(record):
    done = record("assert(LeastRweight(0, 2000), 2000);")
    assert [case["args"][0].item() for case in done.cases] == list(range(100))
    assert "The limit of 100 calls was reached by eplb" in done.printed


def test_handles_and_feval_are_recorded(run):
    done = run("""
        addpath(SLEP());
        slep_record('calls.mat');
        solver = @LeastR;
        solver(A, y, 1);
        feval('LeastR', A, y, 2);
        cellfun(@(z) LeastR(A, y, z), {3}, 'UniformOutput', false);
        arrayfun(str2func('eplb'), 1, 1, 4, 0);
        eval('LeastR(A, y, 5);');
        slep_record('off');
        assert(solver(A, y, 6), LeastR(A, y, 6));
        """)
    assert [case["args"][2].item() for case in done.cases] == [1, 2, 3, 4, 5]
    assert "warning" not in done.warned
