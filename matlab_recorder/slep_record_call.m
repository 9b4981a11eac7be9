function outputs = slep_record_call(folder, name, k, wanted, args)
% Part of slep_record: answer a call that reached a wrapper, and return its outputs as a cell.
%
% folder holds the wrapper. k is the place of name in slep_functions, or 0 for a path command.

session = current();
if isempty(session)
    leave_path(folder);
    outputs = outputs_of(name, wanted, args);
    return
elseif k == 0
    outputs = path_command(session, name, wanted, args);
    return
end

target = session.targets{k};
if isempty(target)
    session = bind(k);
    target = session.targets{k};
end
if session.watched(k)
    outputs = watched_call(k, wanted, args);
else
    % Kernels come this way thousands of times per fit.
    outputs = {};
    [outputs{1:wanted}] = target(args{:});
end
end

function outputs = path_command(session, name, wanted, args)
if session.lifted
    % MATLAB's rmpath and addpath call path themselves.
    outputs = outputs_of(session.commands.(name), wanted, args);
    return
end
lift();
restore = onCleanup(@() put_first(false));
if wanted == 0 && isempty(args)
    % MATLAB's restoredefaultpath is a script, which feval cannot run.
    eval([name, ';']);
    outputs = {};
else
    outputs = outputs_of(name, wanted, args);
end
end

function session = bind(k)
% A handle keeps leading to the file that its name meant when the handle was made.
lift();
restore = onCleanup(@() put_first(false));
session = current();
name = session.functions(k).name;
session.sources{k} = which(name);
if isempty(session.sources{k})
    error('slep:record', '%s is undefined: it is no longer on the path.', name);
end
session.targets{k} = str2func(name);
current(session);
end

function leave_path(folder)
% A parfor worker inherits the path but not the recording, and rmpath is a wrapper there too.
if exist('rmpath', 'builtin')
    quietly(@builtin, 'rmpath', folder);
else
    matlabpath(strrep([matlabpath, pathsep], [folder, pathsep], ''));
end
end
