function undo_setup(host)
% undo_setup(host)  Restore pyenv and the path, and remove what slep_setup made.

if ~isfile(host.record)
    fprintf('slep_setup has made nothing for %s.\n', host.name);
    return
end
record = read_record(host);
setting = python_setting(host, record);
if setting.is_ours  % else the user has since chosen another
    if setting.is_stuck
        give_up(['Python is loaded, so pyenv cannot change. Restart MATLAB, and run ' ...
            'slep_setup(''undo'') before anything that uses Python.']);
    end
    problem = set_python(record.setting.executable, record.setting.mode);
    if ~isempty(problem)
        warning('slep:setup', 'Set pyenv yourself, since %s failed: %s', ...
            pyenv_statement(record.setting), problem);
    end
end

leave_path(record.environments);
if isfile(record.startup)
    if ~write_startup(host, record.startup, '')
        give_up('Make %s writable, and run slep_setup(''undo'') again.', record.startup);
    elseif record.made_startup && isempty(fileread(record.startup))
        remove_file(record.startup);
    end
end
if record.saved_path && savepath() ~= 0
    warning('slep:setup', 'savepath failed. Remove slep''s folder in pathtool, and save there.');
end

folders = [record.environments, record.downloads];
left = folders(~cellfun(@remove_folder, folders));
if ~isempty(left)
    give_up('Could not remove %s. Close whatever uses it, and run slep_setup(''undo'') again.', left{1});
end
remove_file(host.record);
for parent = unique(cellfun(@fileparts, [folders, {host.record}], 'UniformOutput', false))
    [~] = rmdir(parent{1});  % only if it is empty
end
fprintf('slep is removed from %s.\n', host.name);
end
