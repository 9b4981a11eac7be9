function host = this_host()
% host = this_host()  Facts on this MATLAB or Octave.
%
%     is_matlab, name       name is a release, such as 'R2024b', or 'Octave'
%     system, processor     'windows', 'macos' or 'linux'; 'x86_64' or 'aarch64'
%     minors                each x for which Python 3.x is accepted, the best first
%     allowed               the least and greatest x of a Python that the user names
%     data                  the user's folder for the data of applications
%     record                the file in which slep_setup notes what it has changed

release = version('-release');
host.is_matlab = ~isempty(release);
host.name = 'Octave';
if host.is_matlab
    host.name = ['R', release];
end
if ~isfile(fullfile(fileparts(mfilename('fullpath')), 'known_releases.m'))
    give_up('Run the slep_setup of slep-VERSION-matlab.zip, after unzipping all of that file.');
end
[host.minors, host.allowed] = accepted_pythons(host);
[host.system, host.processor] = platform(host);
host.data = data_folder(host.system);
host.record = fullfile(host.data, ['slep-', host.name], 'record.mat');
end

function [minors, allowed] = accepted_pythons(host)
[releases, newest, oldest] = known_releases();
sorted = sort([releases, {host.name}]);
row = find(strcmp(sorted, host.name), 1);
allowed = [oldest, Inf];
if ~host.is_matlab
    minors = [newest(end):-1:oldest, newest(end) + (1:5)];
elseif any(strcmp(releases, host.name))
    minors = newest(row):-1:oldest;
    allowed(2) = newest(row);
elseif row == 1
    give_up('slep needs MATLAB %s or later, but this is %s. Older releases cannot load Python 3.%d.', ...
        releases{1}, host.name, oldest);
else
    % A later release. Each keeps about four versions, so the last two known are the safest.
    minors = newest(end) - [0, 1];
end
end

function [name, processor] = platform(host)
platforms = {
    '^PCWIN64$', 'windows', 'x86_64'
    '^GLNXA64$|^x86_64.*linux', 'linux', 'x86_64'
    '^aarch64.*linux', 'linux', 'aarch64'
    '^MACI64$|^x86_64.*darwin', 'macos', 'x86_64'
    '^MACA64$|^(aarch64|arm64).*darwin', 'macos', 'aarch64'};
kind = computer();
row = find(~cellfun('isempty', regexp(kind, platforms(:, 1), 'once')), 1);
if ~host.is_matlab && ~isempty(regexp(kind, 'mingw|cygwin', 'once'))
    give_up('slep does not work in Octave on Windows. Use MATLAB, or Octave in WSL.');
elseif isempty(row)
    give_up(['slep has no wheel for %s. Install it from source with pip, and then run ' ...
        '"python -m slep matlab" or "python -m slep octave".'], kind);
end
[name, processor] = platforms{row, 2:3};
end

function folder = data_folder(name)
if strcmp(name, 'windows')
    folder = getenv('LOCALAPPDATA');
elseif isempty(getenv('XDG_DATA_HOME'))
    folder = fullfile(getenv('HOME'), '.local', 'share');
else
    folder = getenv('XDG_DATA_HOME');
end
end
