function [succeeded, output] = run_program(host, words, variables)
% [succeeded, output] = run_program(host, words, variables)  Run words{1} with the other words.
%
% variables has rows of a name and a value, for the program's environment. The words travel in
% variables too, so no shell reads a character of them as its own.

if nargin < 3
    variables = cell(0, 2);
end
names = arrayfun(@(k) sprintf('SLEP_WORD%d', k), 1:numel(words), 'UniformOutput', false);
variables = [variables; names(:), words(:)];
if host.is_matlab && strcmp(host.system, 'linux')
    % MATLAB puts its own libraries first, and other programs cannot use them.
    folders = strsplit(getenv('LD_LIBRARY_PATH'), ':');
    folders = folders(~startsWith(folders, [matlabroot(), '/']));
    variables(end + 1, :) = {'LD_LIBRARY_PATH', strjoin(folders, ':')};
end
earlier = [variables(:, 1), cellfun(@getenv, variables(:, 1), 'UniformOutput', false)];
restore = onCleanup(@() set_variables(earlier));
set_variables(variables);
if strcmp(host.system, 'windows')
    % cmd.exe would strip the quotes from a command that began with one.
    command = ['<NUL', sprintf(' "%%%s%%"', names{:}), ' 2>&1'];
else
    % MATLAB starts the user's own shell, which may be csh or fish.
    command = ['/bin/sh -c ''exec', sprintf(' "$%s"', names{:}), ' </dev/null 2>&1'''];
end
[status, output] = system(command);
succeeded = status == 0;
end

function set_variables(variables)
for k = 1:size(variables, 1)
    if isempty(variables{k, 2})
        unsetenv(variables{k, 1});
    else
        setenv(variables{k, :});
    end
end
end
