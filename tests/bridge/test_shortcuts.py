"""Octave's MEX files under the kernels' names must act as the .m files that they hide."""

import re

from recorded import all_cases

from slep.bridge import shortcuts
from slep.bridge.folders import MATLAB_COMPAT, addpath

# The outputs, error and warning of a call. slep_m_file reaches the .m file of a name.
COMPARE = """
function seen = outcome(wanted, varargin)
    seen = cell(1, wanted); lastwarn('');
    try
        [seen{:}] = feval(varargin{:});
    catch failure
        seen = {failure.identifier, failure.message};
    end
    [message, identifier] = lastwarn();
    seen = [seen, {message, identifier}];
end
function seen = compare(wanted, varargin)
    seen = outcome(wanted, varargin{:});
    assert(seen, outcome(wanted, 'slep_m_file', varargin{:}));
end
v = randn(6, 1); eplb(v, 6, 1, 0);
"""


def test_the_recorded_cases_of_kernels_run_no_m_file(octave):
    report = octave(f"""
        eplb(1, 1, 1, 0); profile on;
        for name = {{{", ".join(f"'{name}'" for name in shortcuts.NAMES)}}}
            assert(isempty(slep_replay(name{{1}})));
        end
        calls = profile('info').FunctionTable;
        printf('%d', calls(strcmp({{calls.FunctionName}}, 'slep_m_file')).NumCalls)""")
    assert len(re.findall(r"\.mex$", report, re.MULTILINE)) == len(shortcuts.NAMES)
    rejected = [case for case in all_cases() if case.fn in shortcuts.NAMES and case.kind == "error"]
    assert int(report.splitlines()[-1]) == len(rejected)


def test_every_recorded_case_passes_through_the_m_files_as_in_matlab(octave, octave_setup):
    report = octave("slep_replay", octave_setup + addpath(MATLAB_COMPAT))
    assert f"{len(all_cases())} of {len(all_cases())} cases passed" in report
    assert ".mex" not in report


def test_results_errors_and_warnings_are_those_of_the_m_file(octave):
    octave(f"""1; {COMPARE}
        for given = {{v, v', single(v), int8(9 * v), v > 0, sparse(v), 1:6, reshape(v, 1, 1, 6), ...
                reshape(v, 2, 3), v * 1i, [v; NaN], [NaN; v], [], 'abcdef', {{v}}, @sin, struct()}}
            compare(3, 'flsa', given{{1}}, {{}}, 0.1, 0.2, 6, @sin, [], 1, 6);
            compare(1, 'eppMatrix', given{{1}}, 2, 3, 0.1, 2);
            compare(1, 'initFactor', 1, given{{1}}, v, 0.1, 'mcLeastC');
            compare(1, 'sll_opts', given{{1}});
            compare(1, 'sll_opts', struct('tol', given));
        end
        compare(3, 'flsa', 5, [], 0.1, 0.2, 1, 1, 1, 1, 1);
        compare(2, 'tesla_proj', v, [], 0.1, 0.2, 6, 1, 1, 1, 1, 1);
        assert(class(sll_opts(struct('f', inline('x'))).f), 'inline');
        compare(1, 'eplb', [], 0, 1, 0); compare(1, 'sll_opts');
        assert(compare(1, 'sll_opts', sparse(v)){{1}}, 'slep:ValueError');
        assert(compare(1, 'eplb', v){{1}}, 'slep:TypeError');
        assert(compare(1, 'eplb', v, 6, 1, 0, 0){{2}}, ...
            'eplb: function called with too many inputs');
        assert(compare(4, 'eplb', v, 6, 1, 0){{2}}, ...
            'eplb: function called with too many outputs');
        assert(compare(1, 'initFactor', 1, v, v, 0.1, 'LeastR'){{1}}, 'slep:ValueError');
        assert(compare(1, 'sll_opts', struct('maxiter', 1)){{3}}, 'slep:UserWarning');
        opts = struct('z', {{{{1, 'a'}}}}, 'x0', [], 'c', {{{{}}}}, 'G', int8(eye(2)), 'tol', 1);
        names = fieldnames(compare(1, 'sll_opts', opts){{1}});
        assert(names, fieldnames(slep_m_file('sll_opts', opts)));""")


def test_help_is_that_of_the_m_file(octave):
    report = octave("eplb(1, 1, 1, 0); help flsa")
    assert "flsa.mex" in report
    assert "The fused lasso signal approximator" in report


def test_large_outputs_arrive_whole_on_both_routes_and_share_no_memory(octave):
    octave(f"""1; {COMPARE}
        for shape = {{[30000 1], [1 30000], [10000 3], [3 10000], [2000 3]}}
            V = randn(shape{{1}});
            first = compare(1, 'eppMatrix', V, rows(V), columns(V), 0, 2){{1}};
            compare(3, 'flsa', V(:), [], 0.1, 0.1, numel(V), 1, 1, 1, 1);
            second = eppMatrix(2 * V, rows(V), columns(V), 0, 2);
            assert({{first, second}}, {{V, 2 * V}});
        end
        A = randn(8, 3000); Y = randn(8, 3); z = [0.5 0.2 0.1];
        opts = struct('fName', 'mcLeastR', 'rFlag', 1, 'maxIter', 5);
        X = pathSolutionLeast(A, Y, z, opts);
        assert(size(X), [3000 3 3]); assert(X(:, :, 1), mcLeastR(A, Y, 0.5, opts), 1e-12);""")
