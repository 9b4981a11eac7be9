function reply = ask_python(host, python, varargin)
% reply = ask_python(host, python, step, ...)  Run a step of environment.py with that Python.
%
% reply.problem is empty if the step succeeded.

script = fullfile(fileparts(mfilename('fullpath')), 'environment.py');
[~, output] = run_program(host, [{python, '-I', script}, varargin]);
output(output > 127) = '?';  % a shell's own messages may be in any encoding
found = regexp(output, 'slep-reply (\{[^\r\n]*\})', 'tokens', 'once');
if isempty(found)
    reply.problem = ['it does not run, or is too old: ', strtrim(output)];
else
    reply = jsondecode(found{1});
end
end
