function problem = set_python(executable, mode)
% problem = set_python(executable, mode)  Change pyenv, which MATLAB remembers. '' on success.

problem = '';
try
    present = pyenv();
    if strcmp(char(present.Status), 'Loaded') && strcmp(char(present.ExecutionMode), 'OutOfProcess')
        terminate(present);
    end
    [~] = pyenv('Version', executable, 'ExecutionMode', mode);
catch cause
    problem = cause.message;
end
end
