function folders = program_folders(host)
% folders = program_folders(host)  PATH, and the places where installers put Python and uv.
%
% A MATLAB that is started from the Dock or a menu has a shorter PATH than a terminal has.

if strcmp(host.system, 'windows')
    folders = strsplit(strrep(getenv('PATH'), '"', ''), ';');
    folders{end + 1} = fullfile(getenv('USERPROFILE'), '.local', 'bin');
    % The python.exe in this folder opens the Microsoft Store.
    folders = folders(cellfun('isempty', strfind(lower(folders), 'windowsapps')));
else
    own = {'.local', 'miniforge3', 'miniconda3', 'anaconda3'};
    folders = [strsplit(getenv('PATH'), ':'), fullfile(getenv('HOME'), own, 'bin')];
    if strcmp(host.system, 'macos')
        framework = '/Library/Frameworks/Python.framework/Versions/3.%d/bin';
        folders = [folders, {'/opt/homebrew/bin', '/usr/local/bin', '/opt/local/bin'}, ...
            arrayfun(@(minor) sprintf(framework, minor), host.minors, 'UniformOutput', false)];
    end
end
folders = folders(~cellfun('isempty', folders));
end
