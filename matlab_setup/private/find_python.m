function python = find_python(host, options, record)
% python = find_python(host, options, record)  A Python that this host can load, or '' if none.

python = '';
if strcmp(options.Python, 'fetch')
    python = first_suitable(host, fetched_pythons(host, record.downloads));
elseif isempty(options.Python)
    places = [{record.python}, set_by_user(host, record), installed(host), ...
        fetched_pythons(host, record.downloads)];
    python = first_suitable(host, places, record.python);
else
    if ~isfile(options.Python)
        give_up('%s is not a file. Give the whole path of the Python program.', options.Python);
    end
    reply = examined(host, options.Python, host.allowed);
    if ~isempty(reply.problem)
        give_up('%s cannot use %s: %s\nName another Python, or leave the option out.', ...
            host.name, options.Python, reply.problem);
    end
    python = reply.python;
end
end

function python = first_suitable(host, places, present)
python = '';
places = unique(places(cellfun(@isfile, places)), 'stable');
for k = 1:numel(places)
    versions = [min(host.minors), max(host.minors)];
    if nargin > 2 && strcmp(places{k}, present)
        versions = host.allowed;
    end
    reply = examined(host, places{k}, versions);
    if isempty(reply.problem)
        python = reply.python;
        return
    end
    fprintf('Passing over %s: %s\n', places{k}, reply.problem);
end
end

function reply = examined(host, python, versions)
reply = ask_python(host, python, 'examine', host.name, host.processor, ...
    num2str(versions(1)), num2str(versions(2)));
end

function places = set_by_user(host, record)
places = {};
setting = python_setting(host, record);
if ~setting.is_ours
    places = {setting.executable};
end
end

function places = installed(host)
places = {};
folders = program_folders(host);
for minor = host.minors
    if strcmp(host.system, 'windows')
        places = [places, registered('HKEY_CURRENT_USER', minor), ...
            registered('HKEY_LOCAL_MACHINE', minor)]; %#ok<AGROW>
    else
        % Not plain python3: on macOS that may open the installer of Xcode's tools.
        places = [places, fullfile(folders, sprintf('python3.%d', minor))]; %#ok<AGROW>
    end
end
if strcmp(host.system, 'windows')
    places = [places, fullfile(folders, 'python.exe')];
end
end

function places = registered(root, minor)
key = sprintf('SOFTWARE\\Python\\PythonCore\\3.%d\\InstallPath', minor);
try
    places = {winqueryreg(root, key, 'ExecutablePath')};
catch
    places = {};
end
end

function places = fetched_pythons(host, downloads)
program = fullfile('bin', 'python3');
if strcmp(host.system, 'windows')
    program = 'python.exe';
end
places = {};
for k = 1:numel(downloads)
    for name = names_in(downloads{k}, '^cpython-')
        places{end + 1} = fullfile(downloads{k}, name{1}, program); %#ok<AGROW>
    end
end
end
