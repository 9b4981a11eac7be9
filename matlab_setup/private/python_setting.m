function setting = python_setting(host, record)
% setting = python_setting(host, record)  The state of pyenv. Octave has none.
%
%     executable, mode   as pyenv has them
%     is_ours            whether slep_setup made that Python
%     is_running         whether it runs out of process
%     is_stuck           whether it is loaded in process, so that only a restart can change it

setting = struct('executable', '', 'mode', '', 'is_running', false);
if host.is_matlab
    present = pyenv();
    setting.executable = char(present.Executable);
    setting.mode = char(present.ExecutionMode);
    loaded = strcmp(char(present.Status), 'Loaded');
    setting.is_stuck = loaded && strcmp(setting.mode, 'InProcess');
    setting.is_running = loaded && ~setting.is_stuck;
else
    [~, files] = system(sprintf('(cat /proc/%d/maps || lsof -p %d) 2>&1', getpid(), getpid()));
    setting.is_stuck = ~isempty(strfind(files, '/slep/_ext/')); %#ok<STREMP>
end
setting.is_ours = belongs_to(setting.executable, record.environments);
end
