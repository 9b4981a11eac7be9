function explain_failure(cause)
% explain_failure(cause)  Raise an error that says why Python was not reached, and what to run.

if exist('pyenv') == 0 %#ok<EXIST>
    if exist('OCTAVE_VERSION', 'builtin')
        problem = 'Octave cannot reach Python';
        command = 'octave';
    else
        error('slep:setup', 'slep needs MATLAB R2022b or later');
    end
else
    problem = matlab_problem(pyenv());
    command = 'matlab';
end
error('slep:setup', ['%s (%s).\nRun slep_setup. Or install slep with pip, run "python -m slep %s" ' ...
    'in a terminal, and paste what it prints into a new session.'], problem, cause.message, command);
end

function problem = matlab_problem(environment)
release = sscanf(char(environment.Version), '%d.%d');
executable = char(environment.Executable);
if isempty(release)
    problem = 'MATLAB has no Python';
elseif release(1) < 3 || release(2) < 10
    problem = sprintf('slep needs Python 3.10 or later, but %s is %d.%d', executable, release(1:2));
else
    try
        pyrun('import slep.bridge');
        problem = 'Python could not take the call';
        if strcmp(char(environment.ExecutionMode), 'OutOfProcess')
            problem = [problem, '; out of process it takes at most 2 GB, so try InProcess'];
        end
    catch cause
        problem = sprintf('%s cannot import slep: %s', executable, cause.message);
    end
end
end
