function start_recording(file, limits)
% start_recording(file, limits)  Begin a recording.

open_journal(file);
functions = slep_functions();
count = numel(functions);

session.file = file;
session.limit = limits.limit;
session.functions = functions;
session.is_solver = [functions.is_solver];

% The path
session.home = fileparts(fileparts(mfilename('fullpath')));
session.added_home = false;
session.folder = tempname();          % holds the wrappers
session.lifted = false;               % whether that folder is off the path for a moment
session.path = '';                    % the path for which the next three fields hold
session.wrapped = false(1, count);
session.targets = cell(1, count);     % handles to the wrapped functions, made on first use
session.sources = cell(1, count);     % their files

% The calls
session.stored = zeros(1, count);
session.watched = true(1, count);     % the functions whose next call goes through watched_call
session.nested = false;               % whether a SLEP function is running
session.inner = {};                   % the solver calls of the running pathSolution
session.lost = {};                    % why calls under the limit were not stored
session.pool = struct('arrays', {{}}, 'checksums', [], 'room', 1e6 * limits.megabytes);

mkdir(session.folder);
for name = path_commands()
    session.commands.(name{1}) = unwrapped(name{1});
    write_wrapper(session.folder, name{1}, 0);
end
if in_octave()
    atexit('slep_record_exit');
else
    session.at_exit = onCleanup(@() finish_at_exit(file, session.folder));
end
current(session);
put_first(true);
warn_of_bypass(current());
end

function command = unwrapped(name)
% In Octave, a handle to a built-in function would lead to the wrapper that shadows it.
if exist(name, 'builtin')
    command = @(varargin) builtin(name, varargin{:});
else
    command = str2func(name);
end
end

function open_journal(file)
journal = journal_of(file);
if exist(journal, 'dir')
    error('slep:record', ['%s holds the calls of another recording. If that one crashed, ', ...
        'save them with slep_record(''recover'', ''%s'').'], journal, strrep(file, '''', ''''''));
end
[made, reason] = mkdir(journal);
if ~made
    error('slep:record', 'Cannot write %s: %s', file, reason);
end
end

function finish_at_exit(file, wrappers)
% MATLAB has no atexit, but destroys the session. It does so after 'off' too.
if exist(wrappers, 'dir')
    join_journal(file, false);
    remove_folder(wrappers);
end
end
