function set_up(host, options)
% set_up(host, options)  Install slep, and switch to it.
%
% Each install gets a new environment. The earlier one is removed only once the self-test passes.

record = read_record(host);
wheel = find_wheel(host);
home = home_folder(host, options, record);
setting = python_setting(host, record);
if isempty(options.ExecutionMode) || ~host.is_matlab
    options.ExecutionMode = setting.mode;
end
python = find_python(host, options, record);

environment = record.environment;
is_current = ~isempty(python) && strcmp(python, record.python) && ...
    strcmp(fileparts(environment), home);
if is_current
    installed = verified(host, environment, wheel);
    is_current = isempty(installed.problem);
end
switching = ~is_current || (host.is_matlab && ...
    ~(belongs_to(setting.executable, {environment}) && strcmp(options.ExecutionMode, setting.mode)));
if switching
    allow_switch(host, options, setting, wheel);
end

if is_current
    fprintf('slep is up to date in %s.\n', environment);
else
    confirm(options, sprintf(['slep will be installed in %s.\nMay it download NumPy, SciPy ' ...
        'and a few smaller packages from PyPI (about 70 MB)?'], home), 'slep needs them.');
    if isempty(python)
        [python, record] = offer_python(host, options, record, home);
    end
    [~, name] = fileparts(tempname());
    environment = fullfile(home, ['env-', name(end - 5:end)]);  % short, for the limit of Windows
    record.environments{end + 1} = environment;
    write_record(host, record);
    installed = install(host, python, environment, wheel);
end

if switching && ~setting.is_ours
    record.setting = setting;
    write_record(host, record);
end
earlier_path = path();
try
    if switching && host.is_matlab
        use_python(python_of(host, environment), options.ExecutionMode);
    end
    leave_path(record.environments);
    eval(installed.statement);
    self_test(host, options);
catch cause
    path(earlier_path);
    [advice, restored] = go_back(host, record, setting, options);
    if restored && ~is_current
        remove_folder(environment);
    end
    give_up('slep was installed, but does not work in %s: %s\n%s', host.name, cause.message, advice);
end

record = keep_path(host, record, installed.statement);
record.environment = environment;
record.python = python;
write_record(host, record);
stale = record.environments(~strcmp(record.environments, environment));
record.environments = [stale(~cellfun(@remove_folder, stale)), {environment}];
write_record(host, record);
fprintf('slep is ready. slep_setup(''undo'') removes it.\n');
end

function wheel = find_wheel(host)
systems = struct('windows', 'win', 'linux', 'linux', 'macos', 'macosx');
processors = struct('x86_64', '(x86_64|amd64)', 'aarch64', '(aarch64|arm64)');
folder = fullfile(fileparts(fileparts(mfilename('fullpath'))), 'wheels');
names = names_in(folder, ...
    ['^slep-.*', systems.(host.system), '.*_', processors.(host.processor), '\.whl$']);
if numel(names) ~= 1
    give_up(['%s must hold one wheel for %s on %s, but has %d. Unzip the whole archive into an ' ...
        'empty folder, and run slep_setup there.'], folder, host.system, host.processor, numel(names));
end
wheel = fullfile(folder, names{1});
end

function home = home_folder(host, options, record)
if ~isempty(options.Folder)
    home = fullfile(options.Folder, ['slep-', host.name]);
elseif ~isempty(record.environment)
    home = fileparts(record.environment);
else
    home = fileparts(host.record);
end
if any(home == pathsep())
    give_up('The path cannot hold %s, which has a ''%s''. Give slep_setup another Folder.', ...
        home, pathsep());
end
end

function allow_switch(host, options, setting, wheel)
if setting.is_stuck
    give_up(['Python is already loaded, and only a restart can replace it. Restart %s, and run ' ...
        'slep_setup before anything that uses Python or slep.'], host.name);
elseif ~isempty(setting.executable) && ~setting.is_ours
    question = sprintf(['pyenv is set to %s.\nMay slep_setup replace it? MATLAB will then not ' ...
        'see the packages of that Python. slep_setup(''undo'') restores it.'], setting.executable);
    confirm(options, question, sprintf(['To keep that Python, install ' ...
        '"%s[selection,libsvm]" into it with pip, and run "python -m slep matlab".'], wheel));
end
if setting.is_running
    confirm(options, 'May slep_setup end the Python that is running? Its variables will be lost.', ...
        'Run slep_setup again when you no longer need them.');
end
end

function [python, record] = offer_python(host, options, record, home)
places = fullfile(program_folders(host), program_name(host, 'uv'));
places = [places(cellfun(@isfile, places)), {''}];
uv = places{1};
tool = uv;
if isempty(uv)
    tool = 'the program uv, which it first fetches from PyPI (about 20 MB)';
end
confirm(options, sprintf(['%s needs a Python, such as 3.%d.\nMay slep_setup fetch a private ' ...
    'one from GitHub (about 30 MB) with %s?'], host.name, host.minors(1), tool), ...
    sprintf(['Install Python 3.%d, for example from python.org, and run slep_setup again. ' ...
    'If it is not found, use slep_setup(''Python'', its_path).'], host.minors(1)));
folder = fullfile(home, 'python');
record.downloads = unique([record.downloads, {folder}]);
write_record(host, record);
make_folder(folder);
fetch_python(host, uv, folder);
options.Python = 'fetch';
python = find_python(host, options, record);
if isempty(python)
    give_up('The Python in %s does not work here. Install one yourself, and run slep_setup again.', ...
        folder);
end
end

function installed = install(host, python, environment, wheel)
make_folder(environment);
fprintf('Installing on %s. This takes a minute or two.\n', python);
installed = ask_python(host, python, 'install', environment, wheel);
if isempty(installed.problem)
    installed = verified(host, environment, wheel);
end
if ~isempty(installed.problem)
    remove_folder(environment);
    give_up('slep was not installed, and your settings are unchanged. %s', installed.problem);
end
end

function reply = verified(host, environment, wheel)
reply = ask_python(host, python_of(host, environment), 'verify', host.name, wheel);
end

function python = python_of(host, environment)
python = fullfile(environment, 'bin', 'python');
if strcmp(host.system, 'windows')
    python = fullfile(environment, 'Scripts', 'python.exe');
end
end

function use_python(python, mode)
problem = set_python(python, mode);
if ~isempty(problem)
    give_up('pyenv refused %s: %s', python, problem);
end
end

function self_test(host, options)
if strcmp(options.ExecutionMode, 'InProcess')
    fprintf('If %s crashes now, restart it and run %s.\n', host.name, out_of_process());
end
% An old SLEP on the path fails the self-test, but is no reason to take slep away again.
lastwarn('');
evalc('mexC');
[message, identifier] = lastwarn();
if ~strcmp(identifier, 'slep:shadowed')
    slep_selftest('LeastR');
elseif isempty(slep_replay('LeastR'))
    warning('slep:setup', '%s\nThen run slep_selftest.', message);
else
    give_up('recorded cases failed. %s', message);
end
end

function [advice, restored] = go_back(host, record, setting, options)
present = python_setting(host, record);
unchanged = strcmp(present.executable, setting.executable) && strcmp(present.mode, setting.mode);
restored = unchanged || isempty(set_python(setting.executable, setting.mode));
advice = 'slep_setup(''Python'', ''fetch'')';
if strcmp(options.ExecutionMode, 'InProcess')
    advice = [out_of_process(), ' or ', advice];
end
advice = sprintf('Restart %s, and try %s.', host.name, advice);
if restored
    advice = [advice, ' Your settings are unchanged.'];
else
    advice = sprintf('%s\nTo go back instead, restart and run %s.', advice, pyenv_statement(setting));
end
end

function text = out_of_process()
text = 'slep_setup(''ExecutionMode'', ''OutOfProcess'')';
end
